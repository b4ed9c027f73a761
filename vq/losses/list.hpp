// A kind of loss is one function. It writes on the tape the operations that measure it and give its
// gradient. To add one, put a file in this folder with a function NAME_loss, and a line in this
// list.
#pragma once

#include <optional>

#include "vq/quantisers/list.hpp"

// clang-format off
#define VQ_EACH_LOSS(ENTRY) \
  ENTRY(absolute_error) \
  ENTRY(contrastive) \
  ENTRY(cross_entropy) \
  ENTRY(silhouette) \
  ENTRY(squared_error)
// clang-format on

namespace vqmorph {

/// One term of the loss. It is `offset` + `scale` x `mean`, and before step `start` it is 0.
struct Term {
  Mean mean;  ///< With no sums, the term is left out.
  double scale = 1;
  double offset = 0;
  Index start = 0;
  std::string name{};  ///< These two are filled in from the recipe.
  double weight = 1;

  /// From the mean that a step recorded. Steps are numbered from 0.
  [[nodiscard]] double value(double recorded, Index step) const {
    return step < start ? 0 : offset + scale * recorded;
  }
};

/// What the losses can read, and what they leave for the trainer.
struct Objective {
  Value* output = nullptr;  ///< Of the decoder or, in teaching, of the predictor.
  View<const float> target{};
  double variance = 1;  ///< Of the training pixels.
  Value* head = nullptr;
  const Quantised* quantised = nullptr;

  std::vector<Term> terms{};
  View<float> errors{};      ///< Each image's sum of squared errors.
  bool logits = false;       ///< The output is, and those are the errors of their sigmoids.
  View<float> silhouette{};  ///< If a loss measures it at every step.
  std::optional<Index> penalty_start{};  ///< The step from which that counts.
};

struct Loss {
  Tape& tape;
  Options& options;
  Objective& objective;
  double weight;  ///< The gradient is of this times the term.
};

#define VQ_DECLARE(name) Term name##_loss(const Loss& loss);
VQ_EACH_LOSS(VQ_DECLARE)
#undef VQ_DECLARE

/// The operation that measures the silhouette of a batch's codes.
Silhouette scoring(Tape& tape, const Quantised& quantised);

}  // namespace vqmorph
