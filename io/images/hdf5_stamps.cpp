#include <algorithm>
#include <cmath>

#include "io/images/hdf5_layout.hpp"
#include "io/images/input_files.hpp"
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
std::vector<float> read_block(const Hdf5File& file, const Hdf5Layout& layout, Range rows) {
  Shape first = layout.first;
  Shape count = layout.count;
  first[layout.galaxy_axis] = rows.first;
  count[layout.galaxy_axis] = rows.count();
  std::vector<float> values = file.read_floats(layout.images, first, count);
  if (layout.mask.empty()) {
    return values;
  }
  if (file.shape(layout.mask).size() < first.size()) {
    first.erase(first.begin() + static_cast<Index>(layout.band_axis));
    count.erase(count.begin() + static_cast<Index>(layout.band_axis));
  }
  const std::vector<float> clean = file.read_floats(layout.mask, first, count);
  std::ranges::transform(values, clean, values.begin(),
                         [](float value, float good) { return good != 0 ? value : NAN; });
  return values;
}

Image take_image(const Hdf5Layout& layout, const std::vector<float>& block, Index i) {
  Image image(layout.height, layout.width);
  const Index pixels = std::ssize(image.pixels);
  const Index count = std::ssize(block) / pixels;
  for (Index p = 0; p < pixels; ++p) {
    image.pixels[p] = block[layout.galaxy_axis == 0 ? i * pixels + p : p * count + i];
  }
  return image;
}

/// `common` has all that the file's stamps share.
void read_part(const Hdf5File& file, const Hdf5Layout& layout, Range part, const Stamp& common,
               const StampSink& sink) {
  Ids ids;
  std::vector<float> flags(part.count());
  const std::string lost_ids = fault_of([&] {
    if (!layout.flags.empty()) {
      flags = file.read_floats(layout.flags, {part.first}, {part.count()});
    }
    ids = layout.ids.empty() ? Ids() : file.read_ids(layout.ids, part);
  });
  if (ids.empty()) {
    ids = stack_ids(file.name(), part);
  }
  std::vector<Index> wanted;
  for (Index i = 0; i < part.count(); ++i) {
    if (sink.wanted(ids[i])) {
      wanted.push_back(i);
    }
  }
  if (wanted.empty()) {
    return;
  }
  std::vector<float> block;
  const Range needed{part.first + wanted.front(), part.first + wanted.back() + 1};
  const bool whole = fault_of([&] { block = read_block(file, layout, needed); }).empty();
  for (const Index i : wanted) {
    Stamp stamp = common;
    stamp.id = ids[i];
    stamp.flags |= flags[i] >= 0 && flags[i] < 0x1p24F ? static_cast<Flags>(flags[i]) : 0;
    // One damaged chunk must not cost the galaxies of the others.
    stamp.fault = !lost_ids.empty() ? lost_ids : fault_of([&] {
      const Range own{part.first + i, part.first + i + 1};
      stamp.image = whole ? take_image(layout, block, i - wanted.front())
                          : take_image(layout, read_block(file, layout, own), 0);
    });
    sink.consume(std::move(stamp));
  }
}

}  // namespace

void read_hdf5_stamps(const Path& path, const ReadOptions& options, const StampSink& sink) {
  const Hdf5File file = Hdf5File::open(path);
  Stamp common{"", file.name()};
  ReadOptions own = options;
  if (const auto recipe = file.attribute(kPreparedAttribute)) {
    common.recipe = *recipe;
    common.prepared_by = file.attribute("options").value_or("");
    own = {};  // They have been applied.
  }
  const Hdf5Layout layout = find_layout(file, own);
  if (lower(layout.images) == "img_1sigma") {
    common.recipe = "paper";
  }
  common.top_down = layout.pictures;
  common.flags = layout.pictures ? kNotLinear : 0;
  const Index block = block_length(layout, file.chunk_shape(layout.images)[layout.galaxy_axis]);
  sink.expect(layout.galaxies);
  const Range rows = sink.rows.within(layout.galaxies);
  for (Index first = rows.first, count = 0; first < rows.last; first += count) {
    count = std::min(block - first % block, rows.last - first);
    read_part(file, layout, {first, first + count}, common, sink);
  }
}

}  // namespace vqmorph::io
