#pragma once

#include <array>
#include <optional>
#include <vector>

#include "base/columns.hpp"
#include "prep/galaxy_batch.hpp"
#include "prep/sky.hpp"

namespace vqmorph {

struct MeasureOptions {
  double seeing = 0;  ///< The full width at half maximum that the Sersic fit allows for.
  double scale = 1;   ///< If the image was binned: the user's pixels in the side of one of its own.
  bool sky_removed = false;
  std::optional<Sky> sky{};  ///< What measure_sky gives, if that is already known.
};

/// Of the galaxy at the centre of the image, with its sky and its neighbours taken out.
Structure measure_structure(const Image& image, const MeasureOptions& options = {});

struct MeasureJob {
  const Image* image;
  MeasureOptions options{};
  Index slot = GalaxyBatch::kNoSlot;  ///< As in GalaxyBatch::Entry.
};

/// The same for many, on the batch's back end.
std::vector<Structure> measure_structures(GalaxyBatch& batch, std::span<const MeasureJob> jobs);

}  // namespace vqmorph
