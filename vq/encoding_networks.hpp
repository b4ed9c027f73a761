#pragma once

#include <optional>

#include "nn/network.hpp"
#include "vq/config.hpp"

namespace vqmorph {

/// The input of a model's first network, and in `program` whatever makes it from the stamps. If the
/// model sees views, `views` says how many of each stamp and with what augmentation.
FeatureMap plan_input(Arena& arena, Program& program, const NetworkConfig& config,
                      View<float> stamps, Dtype type, Views views);

/// All that a model has between its stamps and its latents.
struct EncodingNetworks {
  /// Adds their forward passes to `program`. Views that have a state are for training. Otherwise a
  /// galaxy's views are averaged, and no batch's mean is taken.
  EncodingNetworks(Arena& arena, Program& program, const NetworkConfig& config,
                   const Parameters& parameters, View<float> stamps, const Views& views);

  std::optional<Network> backbone;
  std::optional<Network> colour;
  Network encoder;  ///< The only one that training changes.
};

}  // namespace vqmorph
