#pragma once

#include "vq/trace.hpp"

namespace vqmorph {

/// A model on a back end, planned for one size of batch. A step is `forward`, `backward` and
/// `update` in that order, after the trace's batch has been filled.
class TrainingStep {
 public:
  /// `variance` is that of the training pixels. In `teaching`, the backbone and the predictor learn
  /// from targets. Otherwise the encoder, the quantiser, the decoder and the head learn.
  TrainingStep(Backend& backend, const NetworkConfig& network, const TrainConfig& training,
               const Weights& weights, Dtype type, double variance, bool teaching = false);

  /// The loss of the step whose record this is, numbered from 0.
  [[nodiscard]] double loss_of(const StepRecord& record, Index step) const;

  Arena arena;
  Parameters parameters;
  /// It has the step's state, and what else a step leaves for the next, such as Adam's moments.
  Tape tape;
  Trace trace;
  View<float> silhouette;  ///< One number.
  View<StepRecord> history;

  Program forward;
  Program backward;  ///< To the parameters' gradients.
  Program update;    ///< Adam, and the step's record.
  /// Codes to `silhouette`, if the step leaves that out because the loss gives it no weight.
  Program score;
};

}  // namespace vqmorph
