#pragma once

#include <optional>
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

struct StepProfile {
  std::vector<LayerTime> layers;  ///< In the order of the step.
  Index operations = 0;
  std::optional<Index> launches;  ///< On a GPU.
};

/// Times each operation of a step by itself, on a model of its own.
StepProfile profile_step(Backend& backend, const Examples& examples, const NetworkConfig& network,
                         TrainConfig config, Dtype type);

}  // namespace vqmorph
