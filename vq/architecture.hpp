#pragma once

#include <cstdint>

#include "base/named_array.hpp"
#include "nn/architecture.hpp"
#include "vq/config.hpp"

namespace vqmorph {

inline constexpr const char* kCodebook = "codebook";

Architecture encoder_architecture(const NetworkConfig& config);
Architecture decoder_architecture(const NetworkConfig& config);

/// The encoder's, the codebook if there is one, and the decoder's.
Weights initial_weights(const NetworkConfig& config, std::uint64_t seed);

}  // namespace vqmorph
