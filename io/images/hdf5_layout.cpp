#include "io/images/hdf5_layout.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "io/images/bands.hpp"
#include "io/images/stamps.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

std::string find_images(const Hdf5File& file, const Texts& datasets, const ReadOptions& options) {
  if (const auto format = file.attribute("format"); format && format->starts_with("vqmorph")) {
    bad_file(file.name(), "is a {}, not a stack of images", *format);
  }
  if (!options.dataset.empty()) {
    const std::string_view wanted = trim(options.dataset, "/");
    if (std::ranges::count(datasets, wanted) == 0) {
      bad_file(file.name(), "has no dataset {}", wanted);
    }
    return std::string(wanted);
  }
  for (const std::string_view usual :
       {"images", "img_raw", "img_1sigma", "image_array", "image_flux"}) {
    if (const auto found = std::ranges::find(datasets, usual, lower); found != datasets.end()) {
      return *found;
    }
  }
  Texts stacks;
  std::ranges::copy_if(datasets, std::back_inserter(stacks),
                       [&](const std::string& name) { return file.shape(name).size() >= 3; });
  if (stacks.empty()) {
    bad_file(file.name(), "has no dataset of images, shaped (N, H, W)");
  }
  if (stacks.size() > 1) {
    fail("{}: choose its images with `dataset`: {}", file.name(), fmt::join(stacks, ", "));
  }
  return stacks.front();
}

/// The datasets in the same group as the images.
class Siblings {
 public:
  Siblings(const Texts& datasets, const Path& images) : group_(images.parent_path()) {
    for (const Path dataset : datasets) {
      if (dataset.parent_path() == group_) {
        names_.push_back(dataset.filename());
      }
    }
  }

  /// The path of the first that there is, or nothing.
  [[nodiscard]] std::string find(const auto& wanted) const {
    for (const std::string_view name : wanted) {
      if (const auto found = std::ranges::find(names_, name, lower); found != names_.end()) {
        return group_ / *found;
      }
    }
    return "";
  }

 private:
  Path group_;
  Texts names_;
};

Index count_ids(const Hdf5File& file, const std::string& ids) {
  Index count = 1;
  for (const Index length : file.shape(ids)) {
    if (length > 1 && count > 1) {
      bad_file(file.name(), "the dataset {} is a matrix, not a list of ids", ids);
    }
    count *= length;
  }
  return count;
}

/// From a list, or from the first row of a table with a row for each galaxy.
Texts band_names(const Hdf5File& file, const Siblings& siblings, Index bands) {
  const std::string dataset = siblings.find(std::array{"image_band", "bands", "band", "filters"});
  const Shape shape = dataset.empty() ? Shape() : file.shape(dataset);
  if (!shape.empty() && shape.back() == bands && file.holds_text(dataset)) {
    Shape count(shape.size(), 1);
    count.back() = bands;
    return file.read_texts(dataset, Shape(shape.size()), count);
  }
  return split_bands(file.attribute("bands").value_or(""), bands);
}

Index find_band(const Hdf5File& file, const Hdf5Layout& layout, const Siblings& siblings,
                const ReadOptions& options) {
  const Index bands = layout.count[layout.band_axis];
  const Texts names = band_names(file, siblings, bands);
  const bool colour = names.empty() && bands == 3 && layout.pictures;
  return colour ? choose_colour(file.name(), options)
                : choose_band(file.name(), names, bands, options);
}

void find_axes(const Hdf5File& file, const ReadOptions& options, Hdf5Layout& layout) {
  constexpr Index kMinFlat = 32;
  const Shape shape = layout.count;
  const std::string what = fmt::format("images of shape ({})", fmt::join(shape, ", "));
  if (shape.size() < 2 || shape.size() > 4 || std::ranges::min(shape) < 1) {
    bad_file(file.name(), "{} are not a stack of (N, H, W), with or without an axis of bands",
             what);
  }
  if (shape.size() == 2) {
    layout.height = layout.width = std::lround(std::sqrt(shape[1]));
    if (layout.width < kMinFlat || layout.width > kWidestView ||
        layout.width * layout.width != shape[1]) {
      bad_file(file.name(), "{} are not flattened squares of side {} to {}", what, kMinFlat,
               kWidestView);
    }
    return;
  }
  std::size_t y_axis = 1;
  if (shape.size() == 4) {
    layout.band_axis = shape[1] < shape[3] ? 1 : 3;
    y_axis = layout.band_axis == 1 ? 2 : 1;
  } else if (!layout.ids.empty()) {
    if (const Index ids = count_ids(file, layout.ids); ids != shape[0] && ids == shape[2]) {
      layout.galaxy_axis = 2;
      y_axis = 0;
    }
  } else if (shape[0] == shape[1] && shape[1] != shape[2] && !options.stack) {
    fail("{}: {} may have their galaxies first or last; add a dataset id, or give `stack` if first",
         file.name(), what);
  }
  for (const std::size_t axis : {y_axis, y_axis + 1}) {
    require_within_limits(file.name(), 1, shape[axis]);
    const Range span = central_span(shape[axis], options);
    layout.first[axis] = span.first;
    layout.count[axis] = span.count();
  }
  layout.height = layout.count[y_axis];
  layout.width = layout.count[y_axis + 1];
}

}  // namespace

Hdf5Layout find_layout(const Hdf5File& file, const ReadOptions& options) {
  const Texts datasets = file.datasets();
  Hdf5Layout layout;
  layout.images = find_images(file, datasets, options);
  const Siblings siblings(datasets, layout.images);
  layout.ids = siblings.find(kIdNames);
  // Only in Multimodal Universe's layout is it known whether true is clean or bad.
  if (layout.images == siblings.find(std::array{"image_array", "image_flux"})) {
    layout.mask = siblings.find(std::array{"image_mask"});
  }
  layout.flags = file.attribute(kPreparedAttribute) ? siblings.find(std::array{"flags"}) : "";
  layout.pictures = file.holds_bytes(layout.images) || !siblings.find(std::array{"ans"}).empty();
  const Shape shape = file.shape(layout.images);
  layout.first = Shape(shape.size());
  layout.count = shape;
  find_axes(file, options, layout);
  layout.galaxies = shape[layout.galaxy_axis];
  require_within_limits(file.name(), layout.galaxies, 1);
  file.require_numbers(layout.images);
  if (!layout.ids.empty() && count_ids(file, layout.ids) != layout.galaxies) {
    bad_file(file.name(), "has {} images but {} ids", layout.galaxies, count_ids(file, layout.ids));
  }
  Shape one_band = shape;
  if (layout.band_axis != 0) {
    require_within_limits(file.name(), 1, shape[layout.band_axis]);
    layout.first[layout.band_axis] = find_band(file, layout, siblings, options);
    layout.count[layout.band_axis] = 1;
    one_band.erase(one_band.begin() + static_cast<Index>(layout.band_axis));
  }
  if (!layout.mask.empty() && file.shape(layout.mask) != shape &&
      file.shape(layout.mask) != one_band) {
    bad_file(file.name(), "its mask, {}, has another shape than its images", layout.mask);
  }
  return layout;
}

}  // namespace vqmorph::io
