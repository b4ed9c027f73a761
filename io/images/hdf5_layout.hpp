#pragma once

#include <string>

#include "io/formats/hdf5_file.hpp"
#include "io/images/sources.hpp"

namespace vqmorph::io {

/// Where an HDF5 file keeps its galaxies. A dataset that it lacks has an empty name.
struct Hdf5Layout {
  std::string images;
  std::string ids;
  std::string mask;       ///< True where a pixel is clean; with or without the axis of bands.
  std::string flags;      ///< Of `vqtrain prepare`.
  bool pictures = false;  ///< Of eight bits, or in Galaxy10's layout.
  Index galaxies = 0;
  std::size_t galaxy_axis = 0;
  std::size_t band_axis = 0;  ///< 0 if there is none.
  Shape first;                ///< The box to read, less its extent along the galaxy axis.
  Shape count;
  Index height = 0;
  Index width = 0;
};

Hdf5Layout find_layout(const Hdf5File& file, const ReadOptions& options);

}  // namespace vqmorph::io
