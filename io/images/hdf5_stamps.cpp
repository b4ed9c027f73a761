#include <algorithm>
#include <cmath>
#include <map>

#include "io/images/band_stack.hpp"
#include "io/images/hdf5_layout.hpp"
#include "io/images/input_files.hpp"
#include "io/images/psf_image.hpp"
#include "io/images/stamps.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

/// Galaxies to read at once: whole chunks, so that none is unpacked twice, up to 256 MiB.
Index block_length(const Hdf5Layout& layout, Index chunk_length) {
  const Index pixels = layout.height * layout.width;
  return std::min(round_up(ceil_div(Index{1} << 20, pixels), chunk_length),
                  (Index{64} << 20) / pixels);
}

/// Some galaxies' pixels, in the file's order of axes, with the masked ones missing.
template <class T>
struct Block {
  std::vector<T> values{};
  std::vector<T> inverse_variances{};
};

template <class T>
Block<T> read_block(const Hdf5File& file, const Hdf5Layout& layout, Range rows, Index band) {
  const auto read = [&](const std::string& dataset) {
    Shape first = layout.first;
    Shape count = layout.count;
    first[layout.band_axis] += band;
    first[layout.galaxy_axis] = rows.first;
    count[layout.galaxy_axis] = rows.count();
    if (file.shape(dataset).size() < first.size()) {
      first.erase(first.begin() + static_cast<Index>(layout.band_axis));
      count.erase(count.begin() + static_cast<Index>(layout.band_axis));
    }
    return file.read_floats<T>(dataset, first, count);
  };
  Block<T> block{read(layout.images)};
  for (const std::string& dataset : layout.weights) {
    std::vector<T> weights = read(dataset);
    std::ranges::transform(block.values, weights, block.values.begin(), [](T value, T weight) {
      return weight == 0 || std::isnan(weight) ? NAN : value;
    });
    if (dataset == layout.inverse_variances) {
      block.inverse_variances = std::move(weights);
    }
  }
  return block;
}

template <class T>
Stamp take_image(const Hdf5File& file, const Hdf5Layout& layout, const Block<T>& block, Index i) {
  const Index pixels = layout.height * layout.width;
  const auto take = [&](const std::vector<T>& all) {
    const Index count = std::ssize(all) / pixels;
    std::vector<T> values(all.empty() ? 0 : pixels);
    for (Index p = 0; p < std::ssize(values); ++p) {
      values[p] = all[layout.galaxy_axis == 0 ? i * pixels + p : p * count + i];
    }
    Stamp stamp{"", file.name()};
    set_pixels(stamp, std::move(values), layout.width);
    return stamp;
  };
  Stamp stamp = take(block.values);
  stamp.imaging = {
      .variance = take(block.inverse_variances).image, .left = layout.left, .top = layout.top};
  std::ranges::for_each(stamp.imaging.variance.pixels, [](float& pixel) { pixel = 1 / pixel; });
  return stamp;
}

std::shared_ptr<const PsfImage> read_psf(const Hdf5File& file, const Hdf5Layout& layout,
                                         Index row) {
  Shape count = file.shape(layout.psf);
  Shape first(count.size());
  if (count.size() > 2) {
    first[0] = row;
    count[0] = 1;
  }
  const bool bands_last = count.size() == 4 && layout.band_axis == 3;
  if (count.size() == 4) {
    first[layout.band_axis] = layout.bands.wanted.front();
    count[layout.band_axis] = 1;
  }
  Stamp star;
  set_pixels(star, file.read_floats<double>(layout.psf, first, count),
             bands_last ? count[2] : count.back());
  return as_psf(std::move(star.image));
}

/// What the file holds beside the images of some of its galaxies.
class Labels {
 public:
  Labels(const Hdf5File& file, const Hdf5Layout& layout, Range part)
      : flags_(part.count()), ra_(part.count(), NAN), dec_(ra_) {
    fault = fault_of([&] {
      if (!layout.ra.empty() && !layout.dec.empty()) {
        ra_ = file.read_reals(layout.ra, part);
        dec_ = file.read_reals(layout.dec, part);
      }
      if (!layout.flags.empty()) {
        flags_ = file.read_floats(layout.flags, {part.first}, {part.count()});
      }
      crcs_ = layout.image_crcs.empty() ? Reals() : file.read_reals(layout.image_crcs, part);
      if (!layout.circumstances.empty()) {
        circumstances_ = file.read_floats<double>(layout.circumstances, {part.first, 0},
                                                  {part.count(), std::ssize(kCircumstances)});
      }
      ids = layout.ids.empty() ? Ids() : file.read_ids(layout.ids, part);
    });
    if (ids.empty()) {
      ids = stack_ids(file.name(), part);
    }
  }

  void give(Index i, Stamp& stamp) const {
    stamp.id = ids[i];
    stamp.position = {ra_[i], dec_[i]};
    stamp.flags |= flags_[i] >= 0 && flags_[i] < 0x1p24F ? static_cast<Flags>(flags_[i]) : 0;
    if (!crcs_.empty()) {
      stamp.original_crc = std::llround(crcs_[i]);
    }
    for (std::size_t k = 0; !circumstances_.empty() && k < kCircumstances.size(); ++k) {
      stamp.circumstances.*kCircumstances.at(k) = circumstances_[i * kCircumstances.size() + k];
    }
  }

  Ids ids;
  std::string fault;

 private:
  std::vector<float> flags_;
  Reals ra_;
  Reals dec_;
  Reals crcs_;
  Reals circumstances_;
};

/// `common` has all that the file's stamps share.
template <class T>
void read_part(const Hdf5File& file, const Hdf5Layout& layout, Range part, const Stamp& common,
               const StampSink& sink) {
  const Labels labels(file, layout, part);
  std::vector<Index> wanted;
  for (Index i = 0; i < part.count(); ++i) {
    if (sink.wanted(labels.ids[i])) {
      wanted.push_back(i);
    }
  }
  if (wanted.empty()) {
    return;
  }
  std::shared_ptr<const PsfImage> psf;
  std::map<Index, Block<T>> blocks;  // Of each band; empty if it is damaged.
  const Range needed{part.first + wanted.front(), part.first + wanted.back() + 1};
  for (const Index i : wanted) {
    Stamp stamp = common;
    labels.give(i, stamp);
    stamp.row = part.first + i;
    // One damaged chunk must not cost the galaxies of the others.
    stamp.fault = !labels.fault.empty() ? labels.fault : fault_of([&] {
      stack_bands(stamp, layout.bands, [&](Index band) {
        if (!blocks.contains(band)) {
          fault_of(
              [&, &block = blocks[band]] { block = read_block<T>(file, layout, needed, band); });
        }
        const Range own{part.first + i, part.first + i + 1};
        return blocks[band].values.empty()
                   ? take_image(file, layout, read_block<T>(file, layout, own, band), 0)
                   : take_image(file, layout, blocks[band], i - wanted.front());
      });
      if (!layout.psf.empty() && (!psf || file.shape(layout.psf).size() > 2)) {
        psf = read_psf(file, layout, stamp.row);
      }
      stamp.imaging.psf = psf;
    });
    sink.consume(std::move(stamp));
  }
}

/// A file with a dataset for each galaxy, named by its id.
void read_single_images(const Hdf5File& file, const Texts& datasets, const ReadOptions& options,
                        const StampSink& sink) {
  if (!options.stack) {
    fail(
        "{}: holds {} datasets of two axes; give `stack` if each is a galaxy, or choose one with "
        "`dataset`",
        file.name(), datasets.size());
  }
  sink.expect(std::ssize(datasets));
  const Range rows = sink.rows.within(std::ssize(datasets));
  for (const std::string& name : std::span(datasets).subspan(rows.first, rows.count())) {
    if (!sink.wanted(name)) {
      continue;
    }
    Stamp stamp{.id = name, .file = file.name(), .row = &name - datasets.data()};
    stamp.fault = fault_of([&] {
      const Shape shape = file.shape(name);
      require_within_limits(file.name(), 1, std::max(shape[0], shape[1]));
      file.require_numbers(name);
      choose_bands(file.name(), {}, 1, options);
      const Range down = central_span(shape[0], options);
      const Range across = central_span(shape[1], options);
      set_pixels(stamp,
                 file.read_floats<double>(name, {down.first, across.first},
                                          {down.count(), across.count()}),
                 across.count());
      stamp.imaging = {.left = across.first, .top = down.first};
      stamp.flags = file.bytes_each(name) == 1 ? kNotLinear : 0;
    });
    sink.consume(std::move(stamp));
  }
}

/// Prepared stamps of several bands share one geometry and scale, so they go together.
ReadOptions options_for_prepared(const Hdf5File& file, const ReadOptions& given) {
  const ReadOptions own{.band = file.attribute("bands").value_or("")};
  if (!own.band.empty() && wanted_bands(own) != wanted_bands(given)) {
    fail("{}: was prepared in several bands; give `band` {}", file.name(), own.band);
  }
  return own;  // The rest have been applied.
}

}  // namespace

void read_hdf5_stamps(const Path& path, const ReadOptions& options, const StampSink& sink) {
  const Hdf5File file = Hdf5File::open(path);
  Stamp common{"", file.name()};
  ReadOptions own = options;
  if (const auto recipe = file.attribute(kPreparedAttribute)) {
    common.recipe = *recipe;
    common.prepared_by = file.attribute("options").value_or("");
    own = options_for_prepared(file, options);
  }
  if (const Texts images = single_images(file, own); !images.empty()) {
    read_single_images(file, images, own, sink);
    return;
  }
  const Hdf5Layout layout = find_layout(file, own, sink.with_colours && common.recipe.empty());
  if (lower(layout.images) == "img_1sigma") {
    common.recipe = "paper";
  }
  common.top_down = layout.pictures;
  common.flags = layout.pictures ? kNotLinear : 0;
  const Index block = block_length(layout, file.chunk_shape(layout.images)[layout.galaxy_axis]);
  sink.expect(layout.galaxies);
  const Range rows = sink.rows.within(layout.galaxies);
  // A double may be beyond any float.
  const auto read =
      file.bytes_each(layout.images) > sizeof(float) ? read_part<double> : read_part<float>;
  for (Index first = rows.first, count = 0; first < rows.last; first += count) {
    count = std::min(block - first % block, rows.last - first);
    read(file, layout, {first, first + count}, common, sink);
  }
}

}  // namespace vqmorph::io
