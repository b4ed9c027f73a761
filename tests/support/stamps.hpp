#pragma once

#include <vector>

#include "pipeline/recipe.hpp"
#include "sim/mock.hpp"

namespace vqmorph::test {

inline constexpr Index kStampSize = StampShape().side;
inline constexpr Index kStampPixels = StampShape().count();

inline const Recipe& contrast() { return recipe_named("contrast"); }

/// The paper's layers, narrow enough to train in a moment.
inline constexpr NetworkConfig kSmallNetwork{
    .width = 16, .residual_width = 8, .code_dim = 8, .codebook = 8};

inline const NetworkConfig kSmallContrastive = [] {
  NetworkConfig network = contrast().network;
  network.width = 16;
  return network;
}();

/// With two bands, so that it has every part.
inline const NetworkConfig kSmallTaught = [] {
  NetworkConfig network = default_recipe().network;
  network.width = 8;
  network.backbone_width = 1;
  network.stamp.bands = 2;
  return network;
}();

inline Image simulated_image(std::uint64_t seed) {
  Random random(seed);
  return bright_mock(random).image;
}

inline std::vector<float> simulated_stamps(Index count, const StampMethod* method = &kPaperStamps) {
  std::vector<float> stamps(count * kStampPixels);
  for (Index i = 0; i < count; ++i) {
    prepare_stamp({simulated_image(hash_combine(3, i))}, {method},
                  {std::span(stamps).subspan(i * kStampPixels, kStampPixels)});
  }
  return stamps;
}

}  // namespace vqmorph::test
