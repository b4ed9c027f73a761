#pragma once

#include <string>

#include "io/formats/hdf5_file.hpp"
#include "io/images/bands.hpp"

namespace vqmorph::io {

/// Where an HDF5 file keeps its galaxies. A dataset that it lacks has an empty name.
struct Hdf5Layout {
  std::string images;
  std::string ids;
  /// Weights or masks that are 0 where a pixel is bad; with or without the axis of bands.
  Texts weights;
  std::string inverse_variances;  ///< One of those, if it is not just a mask.
  /// Shaped (H, W) for all, or (N, H, W), or with the images' axis of bands too.
  std::string psf;
  std::string ra;
  std::string dec;
  std::string flags;  ///< These three of `vqtrain prepare`.
  std::string image_crcs;
  std::string circumstances;
  bool pictures = false;  ///< Of eight bits, or in Galaxy10's layout.
  Index galaxies = 0;
  std::size_t galaxy_axis = 0;
  std::size_t band_axis = 0;  ///< 0 if there is none.
  BandChoice bands;
  Shape first;  ///< The box to read, but for its place along the axes of galaxies and bands.
  Shape count;
  Index height = 0;
  Index width = 0;
  Index top = 0;
  Index left = 0;
};

Hdf5Layout find_layout(const Hdf5File& file, const ReadOptions& options, bool with_colours);

/// The datasets that are each one image, if the file has several and no stack.
Texts single_images(const Hdf5File& file, const ReadOptions& options);

}  // namespace vqmorph::io
