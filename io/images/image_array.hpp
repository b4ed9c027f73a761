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
  Index bands = 1;  ///< The first decides a galaxy's centre, size and measurements.
  Ids ids{};        ///< If there are none, the galaxies are numbered from 0.
};

/// Throws unless the sizes and the ids agree.
void require_consistent(const ImageArray& array);

void read_array_stamps(const ImageArray& array, const ReadOptions& options, const StampSink& sink);

}  // namespace vqmorph::io
