// How a model's parts are joined. Each function writes one use of the model on a tape, and throws
// an InvalidOption if the parts do not fit.
#pragma once

#include "vq/config.hpp"
#include "vq/losses/list.hpp"

namespace vqmorph {

/// The settings that a recipe's parts may name.
Variables variables_of(const NetworkConfig& network, const Losses& losses = {});

/// Room on a back end for some Examples.
struct Batch {
  Index rows = 0;
  View<float> stamps{};
  View<float> numbers{};
  View<float> targets{};

  /// Fills it with these rows, which are repeated if they are too few.
  void load(Backend& backend, const Examples& examples, std::span<const std::int32_t> chosen) const;
};

/// Where a use of the model leaves its results. Those of parts that it lacks are empty.
struct Trace {
  Batch batch{};
  Value* features = nullptr;  ///< The backbone's.
  Value* latents = nullptr;
  std::shared_ptr<const Quantised> quantised{};
  Value* logits = nullptr;    ///< In encoding, the predictor's,
  Value* whitened = nullptr;  ///< and the novelty network's.
  Objective objective{};      ///< In training and teaching.
};

/// From stamps to codes and predictions. A galaxy's views are averaged.
Trace trace_encoding(Tape& tape, const NetworkConfig& network, Index batch);

/// These two go from stamps to the losses. The tape must have a state.
Trace trace_training(Tape& tape, const NetworkConfig& network, const TrainConfig& training,
                     double variance);
Trace trace_teaching(Tape& tape, const NetworkConfig& network, const TrainConfig& training);

}  // namespace vqmorph
