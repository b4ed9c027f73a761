// What the readers of each kind of image file share.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <string>

#include "base/circumstances.hpp"
#include "base/flags.hpp"
#include "base/imaging.hpp"
#include "io/files.hpp"
#include "io/images/calibration.hpp"
#include "io/images/image_file.hpp"
#include "io/images/sources.hpp"
#include "io/images/wcs.hpp"

namespace vqmorph::io {

inline constexpr Index kMaxSide = 1'000'000;
inline constexpr Index kMaxGalaxiesInFile = 100'000'000;

/// Marks an HDF5 stack as the output of `vqtrain prepare`, and names the recipe.
inline constexpr const char* kPreparedAttribute = "vqmorph_recipe";

struct Stamp {
  std::string id;
  std::string file;
  Image image{};
  std::string fault{};   ///< Why there is no image.
  std::string recipe{};  ///< The one that, as the file says, has already been applied; or none.
  std::string prepared_by{};  ///< The options, as JSON, if that was done by `vqtrain prepare`.
  bool boxed = false;         ///< The user chose the image's extent, and all of it is the stamp.
  Flags flags = 0;
  bool top_down = false;             ///< Its first row is meant to be shown at the top.
  std::vector<Image> other_bands{};  ///< On the pixels of `image`.
  std::vector<Image> colours{};      ///< Likewise red, green and blue, if asked for and found.
  SkyPoint position{};
  double flux_unit = 1;      ///< The file's units in one of the pixels'.
  bool per_area = false;     ///< The pixels are surface brightnesses.
  std::optional<Wcs> wcs{};  ///< For aligning other bands. Only the readers may use it.
  /// Of a prepared stamp, the checksum of the image that it was made from.
  std::optional<std::int64_t> original_crc{};
  Circumstances circumstances{};  ///< Likewise, as far as its file kept them.
  Imaging imaging{};
  Calibration calibration{};  ///< The header's, from which StampReader completes `imaging`.
  Index row = 0;              ///< In its stack, or in the catalogue that cut it out.
  Index catalogue_row = 0;
  bool of_frame = false;  ///< It is the middle of an image that is too large for a cutout.
};

void for_each_band(Stamp& stamp, auto change) {
  change(stamp.image);
  std::ranges::for_each(stamp.other_bands, change);
  std::ranges::for_each(stamp.colours, change);
}

/// A power of two that brings very large or small pixels near 1, so that their squares are floats.
template <class T>
double flux_unit_of(std::span<const T> pixels) {
  std::vector<double> sizes;
  for (std::size_t i = 0; i < pixels.size(); i += 1 + pixels.size() / 61) {
    if (std::isfinite(pixels[i]) && pixels[i] != 0) {
      sizes.push_back(std::abs(pixels[i]));
    }
  }
  std::ranges::sort(sizes);
  const int exponent = sizes.empty() ? 0 : std::ilogb(sizes[sizes.size() / 2]);
  return std::abs(exponent) > 40 ? std::ldexp(1.0, exponent) : 1;
}

/// Does that to a stamp's floats.
void rescale_extremes(Stamp& stamp);

/// Gives the stamp an image of this width and, for doubles, the unit in which they are floats.
template <class T>
void set_pixels(Stamp& stamp, std::vector<T> values, Index width) {
  Image& image = stamp.image;
  image.height = width > 0 ? std::ssize(values) / width : 0;
  image.width = width;
  if constexpr (std::is_same_v<T, float>) {
    image.pixels = std::move(values);
  } else {
    stamp.flux_unit = flux_unit_of(std::span<const T>(values));
    image.pixels.resize(values.size());
    std::ranges::transform(values, image.pixels.begin(), [scale = 1 / stamp.flux_unit](T value) {
      return static_cast<float>(value * scale);
    });
  }
}

struct StampSink {
  /// Gets the galaxies that cannot be read too. A file that cannot be read counts as one.
  std::function<void(Stamp)> consume;
  /// Sees every id, in order, before its pixels are read.
  std::function<bool(const std::string&)> wanted = [](const std::string&) { return true; };
  /// Told each file's number of galaxies before any is read, so that it can refuse them.
  std::function<void(Index)> expect = [](Index) {};
  /// The galaxies of each file to look at.
  Range rows{};
  /// Sees each file's stem, and spares opening those known to hold no wanted galaxy.
  std::function<bool(const std::string&)> worth_opening = [](const std::string&) { return true; };
  bool with_colours = false;
  /// With more than one, so many small files are read at once, whether they are wanted or not.
  int readers = 1;
  bool with_stars = false;  ///< A frame's PSF is to be measured, if nothing else gives it.
};

/// The central part of an axis, which is all that a stamp could need of it.
inline Range central_span(Index length, const ReadOptions& options) {
  const Index unboxed = options.radius_column.empty() ? kWidestView : kMaxBox;
  const Index count = std::min(length, options.box > 0 ? options.box : unboxed);
  return {(length - count) / 2, (length - count) / 2 + count};
}

/// Throws a BadFile if either is past its limit.
void require_within_limits(const std::string& file, Index galaxies, Index side);

enum class ImageFormat : std::uint8_t { kFits, kHdf5, kPng, kJpeg };

/// By its first bytes. Throws a BadFile if it is none of them.
ImageFormat format_of(const ImageFile& file);
inline ImageFormat format_of(const Path& path) { return format_of(ImageFile{path}); }

/// Reads a file of any format. Only what an option could settle is thrown.
void read_file_stamps(const ImageFile& file, const ReadOptions& options, const StampSink& sink);

/// These throw a BadFile, before any galaxy has been seen, if none can be read.
void read_fits_stamps(const ImageFile& known, const ReadOptions& options, const StampSink& sink);
void read_hdf5_stamps(const Path& path, const ReadOptions& options, const StampSink& sink);

}  // namespace vqmorph::io
