#pragma once

#include <cstdint>
#include <string>

#include "nn/network.hpp"
#include "vq/config.hpp"

namespace vqmorph {

inline constexpr const char* kCodebook = "codebook";
/// The layers of a taught model that whitening.hpp sets.
inline constexpr const char* kWhitening = "novelty.whitening";
inline constexpr const char* kProjection = "encoder.projection";
inline constexpr const char* kColourProjection = "colour.projection";
inline constexpr Index kColourRings = 5;

/// A network as it makes codes: it averages a galaxy's views, and takes no batch's mean.
Architecture for_encoding(Architecture network, Index views);

/// The layer whose outputs are centred on each batch in training, if there is one. Afterwards its
/// bias must do that.
std::string centred_layer(const NetworkConfig& config);

/// The encoder's, the codebook, and those of the other parts that the model has.
Weights initial_weights(const NetworkConfig& config, std::uint64_t seed);

}  // namespace vqmorph
