#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "vq/config.hpp"

namespace vqmorph {

/// Row numbers, in random order.
struct Split {
  std::vector<std::int32_t> training;
  std::vector<std::int32_t> validation;
};

/// The configured batch, or all the training galaxies if they are fewer; at least kMinBatch.
Index batch_that_fits(Index count, const TrainConfig& config);

/// Throws if there are too few galaxies for one batch and one galaxy to validate on.
Split split_galaxies(Index count, const TrainConfig& config);

double pixel_variance(std::span<const float> stamps, StampShape shape,
                      std::span<const std::int32_t> rows);

}  // namespace vqmorph
