// Checks a model's backward pass against finite differences of its own forward pass.
#pragma once

#include "kernels/backend.hpp"
#include "vq/config.hpp"

namespace vqmorph {

/// Rounding and the kinks of ReLUs come to less than this. A wrong gradient is out by about 1.
inline constexpr double kGradientTolerance = 0.05;

struct GradientError {
  std::string array;
  double error = 0;  ///< As a share of the gradient's length.
};

/// For each array that learns, in training and then in teaching, on a small batch in fp32. Codes
/// have no true gradient. So the parts before a quantiser are checked against the gradient that it
/// hands them, and the quantiser itself is left to the conformance suite.
std::vector<GradientError> check_gradients(Backend& backend, const NetworkConfig& network,
                                           TrainConfig training);

}  // namespace vqmorph
