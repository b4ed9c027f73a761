#include "io/images/fits_images.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <tuple>

#include "base/error.hpp"
#include "io/images/bands.hpp"
#include "io/images/stamps.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

constexpr int kMaxAxes = 9;

std::string first_text(const FitsFile& file, std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    if (const auto text = file.text(key); text && !text->empty()) {
      return *text;
    }
  }
  return "";
}

/// The library unpacks a whole tile to read one pixel of it.
void require_modest_tiles(const FitsFile& file, const ImageHdu& hdu) {
  constexpr double kMaxTilePixels = 0x1p30;
  if (!file.text("ZIMAGE")) {
    return;
  }
  double pixels = 1;
  for (std::size_t axis = 1; axis <= hdu.axes.size(); ++axis) {
    pixels *= static_cast<double>(
        file.integer(fmt::format("ZTILE{}", axis)).value_or(axis == 1 ? hdu.width() : 1));
  }
  if (pixels < 1 || pixels > kMaxTilePixels) {
    bad_file(file.name(), "its compressed tiles of {:.0f} pixels are over the limit, 2^30", pixels);
  }
}

FitsContents list_contents(const FitsFile& file) {
  FitsContents contents;
  std::string primary_filter;
  for (int number = 0; const std::optional<int> type = file.move_to(number); ++number) {
    file.require_whole();
    if (type != IMAGE_HDU) {
      contents.tables.push_back(number);
      continue;
    }
    const std::string filter = first_text(file, {"FILTER", "BAND", "FILTNAM"});
    primary_filter = number == 0 ? filter : primary_filter;
    ImageHdu hdu{number,
                 first_text(file, {"EXTNAME"}),
                 first_text(file, {"EXTTYPE", "IMAGETYP", "IMTYPE"}),
                 filter.empty() ? primary_filter : filter,
                 0,
                 std::vector<long>(kMaxAxes)};
    int rank = 0;
    file.call(fits_get_img_param, kMaxAxes, &hdu.bitpix, &rank, hdu.axes.data());
    hdu.axes.resize(std::clamp(rank, 0, kMaxAxes));
    if (rank >= 2 && rank <= kMaxAxes && hdu.width() > 1 && hdu.height() > 1 &&
        std::ranges::min(hdu.axes) > 0) {
      std::copy_if(hdu.axes.begin() + 2, hdu.axes.end(), std::back_inserter(hdu.depths),
                   [](long length) { return length > 1; });
      require_within_limits(file.name(), hdu.depths.empty() ? 1 : std::ranges::max(hdu.depths),
                            std::max(hdu.width(), hdu.height()));
      require_modest_tiles(file, hdu);
      contents.images.push_back(std::move(hdu));
    }
  }
  return contents;
}

/// Keeps the images that pass `test`, unless none would be left.
void prefer(std::vector<ImageHdu>& images, auto test) {
  if (std::ranges::any_of(images, test)) {
    std::erase_if(images, std::not_fn(test));
  }
}

bool is_auxiliary(const ImageHdu& hdu) {
  constexpr std::array kNames{"err",    "error",    "uncert", "sigma",  "rms",   "noise",
                              "var",    "variance", "ivar",   "invvar", "wgt",   "wht",
                              "weight", "dq",       "mask",   "msk",    "flags", "con",
                              "ctx",    "psf",      "bkg",    "sky",    "seg",   "maskbits"};
  return std::ranges::any_of(split(hdu.name + " " + hdu.kind, " -_."),
                             [&](const std::string& word) { return is_one_of(word, kNames); });
}

}  // namespace

FitsContents find_science(const FitsFile& file, const ReadOptions& options) {
  FitsContents contents = list_contents(file);
  std::vector<ImageHdu>& images = contents.images;
  if (images.empty()) {
    bad_file(file.name(), "holds no image");
  }
  if (options.hdu.empty()) {
    prefer(images, [](const ImageHdu& hdu) { return lower(hdu.name) == "sci"; });
    prefer(images, std::not_fn(is_auxiliary));
  } else if (std::erase_if(images,
                           [&](const ImageHdu& hdu) {
                             return std::to_string(hdu.number) != options.hdu &&
                                    lower(hdu.name) != lower(options.hdu);
                           });
             images.empty()) {
    bad_file(file.name(), "has no image in HDU {}", options.hdu);
  }
  return contents;
}

Texts band_names(const FitsFile& file, const ImageHdu& hdu) {
  // A compressed cube's cards are often left in the primary header.
  for (const int number : {hdu.number, 0}) {
    std::ignore = file.move_to(number);
    for (const std::string key : {"BAND", "FILTER"}) {
      Texts names;
      const Index first = file.text(key + "0") ? 0 : 1;
      while (const auto name = file.text(key + std::to_string(first + std::ssize(names)))) {
        names.push_back(*name);
      }
      if (std::ssize(names) != hdu.planes()) {
        names = split_bands(file.text(key + "S").value_or(""), hdu.planes());
      }
      if (!names.empty()) {
        return names;
      }
    }
  }
  return {};
}

Image read_window(const FitsFile& file, const ImageHdu& hdu, Index plane, Range rows,
                  Range columns) {
  std::vector<long> first{std::max<Index>(columns.first, 0) + 1,
                          std::max<Index>(rows.first, 0) + 1};
  std::vector<long> last{std::min(columns.last, hdu.width()), std::min(rows.last, hdu.height())};
  for (std::size_t axis = 2; axis < hdu.axes.size(); ++axis) {
    first.push_back(plane % hdu.axes[axis] + 1);
    last.push_back(first.back());
    plane /= hdu.axes[axis];
  }
  std::vector<long> step(first.size(), 1);
  Image part(last[1] - first[1] + 1, last[0] - first[0] + 1);
  // With no null value, BLANK pixels and NaNs in compressed tiles would read as plausible numbers.
  float null = NAN;
  int any_null = 0;
  std::ignore = file.move_to(hdu.number);
  file.call(fits_read_subset, TFLOAT, first.data(), last.data(), step.data(), &null,
            part.pixels.data(), &any_null);
  return crop(std::move(part), rows.first + 1 - first[1], columns.first + 1 - first[0],
              rows.count(), columns.count());
}

}  // namespace vqmorph::io
