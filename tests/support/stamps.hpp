#pragma once

#include <vector>

#include "pipeline/recipe.hpp"
#include "sim/observe.hpp"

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

inline Image simulated_image(std::uint64_t seed) {
  Random random(seed);
  const Galaxy galaxy = draw_galaxy(random);
  return observe(galaxy, draw_conditions(random), random);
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
