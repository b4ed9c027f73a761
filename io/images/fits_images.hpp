// Finding a FITS file's science images, and reading parts of them.
#pragma once

#include <string>
#include <vector>

#include "base/flags.hpp"
#include "base/image.hpp"
#include "io/formats/fits_file.hpp"
#include "io/images/sources.hpp"
#include "io/tables/table.hpp"

namespace vqmorph::io {

struct ImageHdu {
  int number = 0;
  std::string name;
  std::string kind;    ///< What a card other than EXTNAME says that it holds.
  std::string filter;  ///< Its own, or else the primary header's.
  int bitpix = 0;
  std::vector<long> axes;  ///< x first.
  /// The lengths of the axes after x and y that are longer than 1.
  std::vector<Index> depths{};

  /// Eight bits cannot span a galaxy's range of flux, so they hold a picture of it.
  [[nodiscard]] Flags flags() const { return bitpix == BYTE_IMG ? kNotLinear : 0; }
  [[nodiscard]] Index width() const { return axes[0]; }
  [[nodiscard]] Index height() const { return axes[1]; }
  [[nodiscard]] Index planes() const { return depths.empty() ? 1 : depths.front(); }
};

struct FitsContents {
  std::vector<ImageHdu> images;  ///< Without weights, errors and masks; at least one.
  std::vector<int> tables;
};

FitsContents find_science(const FitsFile& file, const ReadOptions& options);

/// The bands of an image's planes, if its header names every one.
Texts band_names(const FitsFile& file, const ImageHdu& hdu);

/// Planes are counted through all axes after x and y. What lies outside the image is missing.
Image read_window(const FitsFile& file, const ImageHdu& hdu, Index plane, Range rows,
                  Range columns);

}  // namespace vqmorph::io
