#pragma once

#include <cstdint>

#include "base/named_array.hpp"
#include "nn/architecture.hpp"
#include "vq/config.hpp"

namespace vqmorph {

inline constexpr const char* kCodebook = "codebook";

/// The contrastive encoder's last weights, whose bias is set after training to centre the latents.
inline constexpr const char* kProjection = "encoder.projection";

/// As it is trained.
Architecture encoder_architecture(const NetworkConfig& config);
/// As it makes codes: the contrastive one averages a galaxy's views and takes no batch's mean.
Architecture trained_encoder_architecture(const NetworkConfig& config);
/// From the contrastive model's code to where its loss compares views.
Architecture head_architecture(const NetworkConfig& config);
Architecture decoder_architecture(const NetworkConfig& config);

/// The encoder's, the codebook if there is one, the decoder's, and the head's if there is one.
Weights initial_weights(const NetworkConfig& config, std::uint64_t seed);

}  // namespace vqmorph
