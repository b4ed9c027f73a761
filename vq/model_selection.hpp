#pragma once

#include <optional>

#include "vq/config.hpp"

namespace vqmorph {

/// The model after `step` steps.
struct Candidate {
  Index step = 0;
  double mse = 0;         ///< On the validation set.
  double silhouette = 0;  ///< Smoothed over steps.
};

/// Chooses the model to keep, as the authors' code does: over the last sixth of the steps, each one
/// that improves both the silhouette and the validation error replaces the one before.
class ModelSelection {
 public:
  /// The silhouette has a say only after the step from which the loss penalises it, if it does.
  ModelSelection(const TrainConfig& config, std::optional<Index> penalty_start)
      : steps_(config.schedule.steps),
        keep_last_(config.selection.keep_last),
        penalty_start_(penalty_start) {}

  /// The first step after `step` at which to validate: twenty times over the last sixth, and five
  /// times less often before it, where only the training curve needs it. The last step is one.
  [[nodiscard]] Index next_check(Index step) const;

  /// Returns whether the candidate is now the one to keep.
  bool offer(const Candidate& candidate);

  [[nodiscard]] const Candidate& best() const { return best_; }
  void restore(const Candidate& best) { best_ = best; }

 private:
  [[nodiscard]] bool in_last_sixth(Index step) const { return 6 * step > 5 * steps_; }

  Index steps_;
  bool keep_last_;
  std::optional<Index> penalty_start_;
  Candidate best_;
};

}  // namespace vqmorph
