#pragma once

#include "vq/trace.hpp"

namespace vqmorph {

/// All that can be known of a model before it has weights or a device.
struct Outline {
  /// Throws an InvalidOption, with the layer and the cause, unless the parts make a model.
  explicit Outline(const NetworkConfig& network, const TrainConfig& training = {});

  struct LayerShape {
    std::string name;
    std::string type;
    MapShape output;
  };

  std::vector<LayerShape> layers;
  std::vector<Declaration> parameters;
  std::vector<Term> terms;
  std::set<std::string> settings_read;
  MapShape latents;
  Index codebook = 0;  ///< These three as in Quantised, if there is a quantiser.
  Index stages = 0;
  std::function<std::vector<float>(const Weights&)> vectors;
  /// The layer whose outputs are centred on each batch in training, if there is one. Afterwards its
  /// bias must do that.
  std::string centred;
  bool draws_logits = false;
  double bytes = 0;  ///< That a step of training takes in fp32.
};

Weights initial_weights(const NetworkConfig& network, std::uint64_t seed);

/// The part that has the array of this name.
std::string part_with(const std::string& array);

}  // namespace vqmorph
