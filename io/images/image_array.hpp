#pragma once

#include <span>

#include "io/images/stamps.hpp"
#include "io/tables/ids.hpp"

namespace vqmorph::io {

/// Images in memory, each centred on a galaxy, as NumPy holds (count, bands, height, width). A
/// pixel that is not finite is missing. They are not copied, and must outlive whatever reads them.
struct ImageArray {
  std::span<const float> pixels;
  Index count = 0;
  Index height = 0;
  Index width = 0;
  Index bands = 1;  ///< In the order of `band`. If unnamed, the first decides a galaxy's shape.
  Ids ids{};        ///< If there are none, the galaxies are numbered from 0.
  std::span<const double> doubles{};  ///< In place of `pixels`.
  std::span<const bool> mask{};       ///< If given, a pixel that is true here is missing.
  std::vector<SkyPoint> positions{};  ///< If any are known, one for each galaxy.
  bool picture = false;               ///< They are stretched, and their first row is the top.
  /// In place of all those, a whole FITS, PNG or JPEG file, which is read as it would be from disk.
  std::string_view file{};
};

/// Counts the galaxies and the bands of those that are files. Throws unless the sizes, the bands
/// and the ids agree.
void complete(std::span<ImageArray> arrays, const ReadOptions& options);

Index count_images(std::span<const ImageArray> arrays);

/// Their galaxies follow one another.
void read_array_stamps(std::span<const ImageArray> arrays, const ReadOptions& options,
                       const StampSink& sink);

}  // namespace vqmorph::io
