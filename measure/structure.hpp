#pragma once

#include <array>
#include <optional>
#include <vector>

#include "base/columns.hpp"
#include "base/imaging.hpp"
#include "prep/galaxy_batch.hpp"
#include "prep/sky.hpp"

namespace vqmorph {

struct MeasureOptions {
  Imaging imaging{};  ///< Of the part of the file that the image shows, before any binning.
  double scale = 1;   ///< If the image was binned: the user's pixels in the side of one of its own.
  bool sky_removed = false;
  std::optional<Sky> sky{};  ///< What measure_sky gives, if that is already known.
  double flux_unit = 1;      ///< The file's units in one of the pixels'.
};

/// Of the galaxy at the centre of the image, with its sky and its neighbours taken out.
Structure measure_structure(const Image& image, const MeasureOptions& options = {},
                            bool bulge_disc = false);

struct MeasureJob {
  const Image* image;
  Psf psf;  ///< That of the options' imaging.
  MeasureOptions options{};
  Index slot = GalaxyBatch::kNoSlot;  ///< As in GalaxyBatch::Entry.
  Image* model = nullptr;  ///< If it is wanted: the fitted profile and sky, on the image's pixels.
};

/// The same for many, on the batch's back end.
std::vector<Structure> measure_structures(GalaxyBatch& batch, std::span<const MeasureJob> jobs,
                                          bool bulge_disc = false);

}  // namespace vqmorph
