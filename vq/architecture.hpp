#pragma once

#include <cstdint>
#include <string>

#include "nn/network.hpp"
#include "vq/config.hpp"

namespace vqmorph {

inline constexpr const char* kCodebook = "codebook";

/// The encoder as it makes codes: it averages a galaxy's views, and takes no batch's mean.
Architecture trained_encoder(const NetworkConfig& config);

/// The layer whose outputs are centred on each batch in training, if there is one. Afterwards its
/// bias must do that.
std::string centred_layer(const NetworkConfig& config);

/// The encoder's, the codebook, and those of the other parts that the model has.
Weights initial_weights(const NetworkConfig& config, std::uint64_t seed);

/// The encoder's input, and in `program` whatever makes it from the stamps. If the model sees
/// views, `views` says how many of each stamp and with what augmentation.
FeatureMap plan_input(Arena& arena, Program& program, const NetworkConfig& config,
                      View<float> stamps, Dtype type, Views views);

}  // namespace vqmorph
