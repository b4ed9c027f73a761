#include <fmt/ranges.h>

#include <array>
#include <cmath>

#include "base/error.hpp"
#include "io/hdf5_file.hpp"
#include "io/stamps.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

/// Where a dataset keeps its galaxies.
struct Layout {
  std::size_t galaxy_axis = 0;
  Shape first;  ///< The box to read, less its extent along the galaxy axis.
  Shape count;
  Index height = 0;
  Index width = 0;
};

std::string find_images(const Hdf5File& file, const Texts& datasets, const ReadOptions& options) {
  if (!options.dataset.empty()) {
    const std::string_view wanted = trim(options.dataset, "/");
    if (std::ranges::count(datasets, wanted) == 0) {
      fail("{}: has no dataset {}", file.name(), wanted);
    }
    return std::string(wanted);
  }
  if (const auto format = file.attribute("format"); format && format->starts_with("vqmorph")) {
    fail("{}: is a {}, not a stack of images", file.name(), *format);
  }
  for (const std::string_view usual : {"images", "img_raw", "img_1sigma"}) {
    if (const auto found = std::ranges::find(datasets, usual, lower); found != datasets.end()) {
      return *found;
    }
  }
  Texts stacks;
  std::ranges::copy_if(datasets, std::back_inserter(stacks),
                       [&](const std::string& name) { return file.shape(name).size() >= 3; });
  if (stacks.empty()) {
    fail("{}: has no dataset of images, shaped (N, H, W)", file.name());
  }
  if (stacks.size() > 1) {
    fail("{}: choose its images with --dataset: {}", file.name(), fmt::join(stacks, ", "));
  }
  return stacks.front();
}

struct IdDataset {
  std::string name;
  Index count = 0;
};

/// The ids beside the images, in their own group.
std::optional<IdDataset> find_ids(const Hdf5File& file, const Texts& datasets,
                                  const std::string& images) {
  const Path group = Path(images).parent_path();
  Texts names;
  for (const Path dataset : datasets) {
    if (dataset.parent_path() == group) {
      names.push_back(dataset.filename());
    }
  }
  const auto position = find_id_name(names);
  if (!position) {
    return std::nullopt;
  }
  IdDataset ids{group / names[*position], 1};
  for (const Index length : file.shape(ids.name)) {
    if (length > 1 && ids.count > 1) {
      fail("{}: the dataset {} is a matrix, not a list of ids", file.name(), ids.name);
    }
    ids.count *= length;
  }
  return ids;
}

Layout find_layout(const Hdf5File& file, const Shape& shape, const std::optional<IdDataset>& ids,
                   const ReadOptions& options) {
  const std::string what =
      fmt::format("{}: images of shape ({})", file.name(), fmt::join(shape, ", "));
  Layout layout{0, Shape(shape.size()), shape};
  std::size_t y_axis = 1;
  if (shape.size() == 2) {
    layout.height = layout.width = std::lround(std::sqrt(shape[1]));
    if (layout.width < 32 || layout.width > kWindow || layout.width * layout.width != shape[1]) {
      fail("{} are not flattened squares of side 32 to {}", what, kWindow);
    }
    return layout;
  }
  if (shape.size() == 3) {
    const bool square_first = shape[0] == shape[1] && shape[1] != shape[2];
    if (ids && ids->count != shape[0] && ids->count == shape[2]) {
      layout.galaxy_axis = 2;
      y_axis = 0;
    } else if (!ids && square_first && !options.stack) {
      fail("{} may have their galaxies first or last; add a dataset id, or give --stack if first",
           what);
    }
  } else if (shape.size() == 4) {
    const std::size_t band_axis = shape[1] < shape[3] ? 1 : 3;
    const Index band = shape[band_axis] == 1 ? 0 : parse_number<Index>(options.band).value_or(-1);
    if (band < 0 || band >= shape[band_axis]) {
      fail("{} have {} bands; choose one with --band N (from 0)", what, shape[band_axis]);
    }
    layout.first[band_axis] = band;
    layout.count[band_axis] = 1;
    y_axis = band_axis == 1 ? 2 : 1;
  } else {
    fail("{} are not a stack: expected (N, H, W), with or without an axis of bands", what);
  }
  for (const std::size_t axis : {y_axis, y_axis + 1}) {
    const Span span(shape[axis]);
    layout.first[axis] = span.first;
    layout.count[axis] = span.count;
  }
  layout.height = layout.count[y_axis];
  layout.width = layout.count[y_axis + 1];
  return layout;
}

/// Galaxies to read at once: whole chunks, so that none is unpacked twice, up to 256 MiB.
Index block_length(const Layout& layout, Index chunk_length) {
  const Index pixels = std::max<Index>(layout.height * layout.width, 1);
  return std::min(round_up(ceil_div(Index{1} << 20, pixels), chunk_length),
                  (Index{64} << 20) / pixels);
}

}  // namespace

void read_hdf5_stamps(const Path& path, const ReadOptions& options, const StampSink& sink) {
  const Hdf5File file = Hdf5File::open(path);
  const Texts datasets = file.datasets();
  const std::string images = find_images(file, datasets, options);
  const Shape shape = file.shape(images);
  const std::optional<IdDataset> stored_ids = find_ids(file, datasets, images);
  Layout layout = find_layout(file, shape, stored_ids, options);
  const Index total = shape[layout.galaxy_axis];
  if (stored_ids && stored_ids->count != total) {
    fail("{}: has {} images but {} ids", file.name(), total, stored_ids->count);
  }
  sink.expect(total);
  const std::string recipe =
      file.attribute(kPreparedAttribute).value_or(lower(images) == "img_1sigma" ? "paper" : "");

  const Index block = block_length(layout, file.chunk_shape(images)[layout.galaxy_axis]);
  const Index pixels = layout.height * layout.width;
  const Range rows = sink.rows.within(total);
  for (Index first = rows.first, count = 0; first < rows.last; first += count) {
    count = std::min(block - first % block, rows.last - first);
    const Range part{first, first + count};
    const Ids ids = stored_ids ? file.read_ids(stored_ids->name, part) : stack_ids(path, part);
    layout.first[layout.galaxy_axis] = first;
    layout.count[layout.galaxy_axis] = count;
    std::vector<float> values;
    for (Index i = 0; i < count; ++i) {
      if (!sink.wanted(ids[i])) {
        continue;
      }
      if (values.empty()) {
        values = file.read_floats(images, layout.first, layout.count);
      }
      Image image(layout.height, layout.width);
      for (Index p = 0; p < pixels; ++p) {
        image.pixels[p] = values[layout.galaxy_axis == 0 ? i * pixels + p : p * count + i];
      }
      sink.consume({ids[i], file.name(), std::move(image), recipe});
    }
  }
}

}  // namespace vqmorph::io
