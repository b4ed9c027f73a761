#pragma once

#include <vector>

#include "base/code_matrix.hpp"
#include "base/named_array.hpp"
#include "kernels/backend.hpp"
#include "vq/config.hpp"

namespace vqmorph {

/// The stamps that a VQ-VAE draws from a few rows of its own codes, in one batch.
std::vector<float> decode(Backend& backend, const NetworkConfig& config,
                          const TrainConfig& training, const Weights& weights,
                          const CodeMatrix& codes);

}  // namespace vqmorph
