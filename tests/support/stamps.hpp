#pragma once

#include <vector>

#include "pipeline/recipe.hpp"
#include "sim/mock.hpp"

namespace vqmorph::test {

inline constexpr Index kStampSize = StampShape().side;
inline constexpr Index kStampPixels = StampShape().count();

inline const Recipe& contrast() { return recipe_named("contrast"); }

inline const Recipe& paper() { return recipe_named("paper"); }

inline constexpr std::array kExamples{"attention", "fsq", "residual_vq", "rotation_trick"};

inline Recipe example(const std::string& name) {
  return read_recipe(io::Path(VQMORPH_SOURCE) / "examples/recipes" / (name + ".yaml"));
}

/// With the losses of a built-in recipe.
inline TrainConfig with_losses(TrainConfig config, const std::string& recipe = "paper") {
  config.losses.list = recipe_named(recipe).losses.list;
  return config;
}

inline NetworkConfig cae_of(Index width) {
  NetworkConfig network = recipe_named("cae").network;
  network.width = width;
  return network;
}

inline NetworkConfig paper_of(Index width, Index residual_width, Index residual_blocks,
                              Index code_dim, Index codebook = 16) {
  NetworkConfig network = paper().network;
  network.width = width;
  network.residual_width = residual_width;
  network.residual_blocks = residual_blocks;
  network.code_dim = code_dim;
  network.codebook = codebook;
  return network;
}

/// The paper's layers, narrow enough to train in a moment.
inline const NetworkConfig kSmallNetwork = paper_of(16, 8, 2, 8, 8);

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
