#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernels/backend.hpp"
#include "vq/config.hpp"

namespace vqmorph {

/// Milliseconds of a training step.
struct LayerTime {
  std::string layer;
  double forward = 0;  ///< With the work that is no gradient, such as Adam's.
  double input_gradient = 0;
  double weight_gradient = 0;  ///< With the bias's.

  [[nodiscard]] double total() const { return forward + input_gradient + weight_gradient; }
};

/// Times each operation of a step, on a model of its own. The layers are in the order of the step.
std::vector<LayerTime> profile_step(Backend& backend, std::span<const float> stamps,
                                    const NetworkConfig& network, TrainConfig config, Dtype type);

}  // namespace vqmorph
