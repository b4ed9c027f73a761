#include "io/images/hdf5_layout.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "io/images/psf_image.hpp"
#include "io/images/stamps.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

constexpr std::array kUsualNames{"images", "img_raw", "img_1sigma", "image_array", "image_flux"};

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
  for (const std::string_view usual : kUsualNames) {
    if (const auto found = std::ranges::find(datasets, usual, lower); found != datasets.end()) {
      return *found;
    }
  }
  Texts stacks;
  std::ranges::copy_if(datasets, std::back_inserter(stacks), [&](const std::string& name) {
    return file.shape(name).size() >= 3 && !names_psf(name);
  });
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

BandChoice find_bands(const Hdf5File& file, const Hdf5Layout& layout, const Siblings& siblings,
                      const ReadOptions& options, bool with_colours) {
  const Index bands = layout.band_axis == 0 ? 1 : layout.count[layout.band_axis];
  const Texts names = band_names(file, siblings, bands);
  const bool colour = names.empty() && bands == 3 && layout.pictures;
  return colour ? choose_channels(file.name(), options, with_colours)
                : choose_bands(file.name(), names, bands, options, with_colours);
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
  layout.top = layout.first[y_axis];
  layout.left = layout.first[y_axis + 1];
  layout.height = layout.count[y_axis];
  layout.width = layout.count[y_axis + 1];
}

void find_psf(const Hdf5File& file, const Siblings& siblings, Hdf5Layout& layout) {
  const std::string psf = siblings.find(std::array{"psf", "psfs", "image_psf"});
  if (psf.empty() || psf == layout.images || file.holds_text(psf) || file.shape(psf).size() < 2) {
    return;
  }
  Shape shape = file.shape(psf);
  const Shape images = file.shape(layout.images);
  if (shape.size() == 4 && images.size() == 4 &&
      shape[layout.band_axis] == images[layout.band_axis]) {
    shape.erase(shape.begin() + static_cast<Index>(layout.band_axis));
  }
  if (shape.size() > 3 || (shape.size() == 3 && shape[0] != layout.galaxies) ||
      std::max(shape.back(), shape[shape.size() - 2]) > kMaxPsfSide) {
    bad_file(file.name(), "its {} of shape ({}) is neither one PSF nor one for each of {} galaxies",
             psf, fmt::join(file.shape(psf), ", "), layout.galaxies);
  }
  file.require_numbers(psf);
  layout.psf = psf;
}

}  // namespace

Texts single_images(const Hdf5File& file, const ReadOptions& options) {
  Texts images;
  for (const std::string& name : options.dataset.empty() ? file.datasets() : Texts()) {
    const Shape shape = names_psf(name) ? Shape() : file.shape(name);
    if (shape.size() > 2 || is_one_of(name, kUsualNames)) {
      return {};
    }
    if (shape.size() == 2 && std::min(shape[0], shape[1]) >= kMinBox && !file.holds_text(name)) {
      images.push_back(name);
    }
  }
  return file.attribute("format").value_or("").starts_with("vqmorph") ? Texts() : images;
}

Hdf5Layout find_layout(const Hdf5File& file, const ReadOptions& options, bool with_colours) {
  const Texts datasets = file.datasets();
  Hdf5Layout layout;
  layout.images = find_images(file, datasets, options);
  const Siblings siblings(datasets, layout.images);
  layout.ids = siblings.find(kIdNames);
  // Only in Multimodal Universe's layout is it known whether true is clean or bad.
  if (layout.images == siblings.find(std::array{"image_array", "image_flux"})) {
    layout.weights.push_back(siblings.find(std::array{"image_mask"}));
    // Its Legacy Survey files also have an OBJID, which starts again in each brick.
    const std::string own = siblings.find(std::array{"object_id"});
    layout.ids = own.empty() ? layout.ids : own;
  }
  if (const std::string weights =
          siblings.find(std::array{"image_ivar", "ivar", "invvar", "weight", "weights"});
      !weights.empty() && weights != layout.images &&
      file.shape(weights) == file.shape(layout.images)) {
    layout.weights.push_back(layout.inverse_variances = weights);
  }
  std::erase(layout.weights, "");
  if (file.attribute(kPreparedAttribute)) {
    layout.flags = siblings.find(std::array{"flags"});
    layout.image_crcs = siblings.find(std::array{"image_crc"});
    layout.circumstances = siblings.find(std::array{kCircumstancesDataset});
  }
  layout.pictures =
      file.bytes_each(layout.images) == 1 || !siblings.find(std::array{"ans"}).empty();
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
  for (const auto& [name, dataset] : {std::pair("ra", &layout.ra), std::pair("dec", &layout.dec)}) {
    const std::string found = siblings.find(std::array{name});
    if (!found.empty() && file.shape(found) == Shape{layout.galaxies} && !file.holds_text(found)) {
      *dataset = found;
    }
  }
  require_within_limits(file.name(), 1, layout.band_axis == 0 ? 1 : shape[layout.band_axis]);
  layout.bands = find_bands(file, layout, siblings, options, with_colours);
  find_psf(file, siblings, layout);
  Shape one_band = shape;
  if (layout.band_axis != 0) {
    layout.count[layout.band_axis] = 1;
    one_band.erase(one_band.begin() + static_cast<Index>(layout.band_axis));
  }
  for (const std::string& mask : layout.weights) {
    if (file.shape(mask) != shape && file.shape(mask) != one_band) {
      bad_file(file.name(), "its mask, {}, has another shape than its images", mask);
    }
  }
  return layout;
}

}  // namespace vqmorph::io
