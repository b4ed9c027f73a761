#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "vq/model_selection.hpp"
#include "vq/split.hpp"
#include "vq/validation.hpp"

namespace vqmorph {

struct HistoryRow {
  StepRecord record;
  double loss = 0;
  std::optional<float> validation_mse;
};

struct TrainResult {
  Weights weights;  ///< Of the selected model.
  Candidate selected;
  Validation validation;  ///< Of the selected model, on the whole validation set.
  std::vector<HistoryRow> history;
  std::vector<Term> terms;  ///< Those of the records.
  double ms_per_step = 0;
};

/// All that a run needs to go on as if it had never stopped.
struct Snapshot {
  TrainResult so_far;  ///< With no validation, and no weights until a model has been selected.
  Weights weights;
  std::vector<std::vector<float>> running;
  TrainState state;
};

/// Trains on examples, which must outlive it. If they have targets, that is teaching.
class Trainer {
 public:
  /// Called a few times a second with the steps so far, and after the last. It may take a
  /// snapshot, and throw to stop the run.
  using Callback = std::function<void(std::span<const HistoryRow>)>;

  /// With no weights to `start` from, they are random.
  Trainer(Backend& backend, const Examples& examples, const NetworkConfig& network,
          const TrainConfig& config, Dtype type, const Weights& start = {});

  [[nodiscard]] const TrainingStep& model() const { return model_; }
  /// Of the training pixels.
  [[nodiscard]] double variance() const { return variance_; }
  /// One whole step, from drawing the batch to Adam.
  [[nodiscard]] const Program& step() const { return step_; }

  [[nodiscard]] Snapshot snapshot() const;
  /// Before `run`. Throws if the snapshot is not of this network and number of steps.
  void restore(Snapshot snapshot);

  /// Throws if the loss stops being finite. Call it once.
  TrainResult run(const Callback& observe);

 private:
  /// Runs `count` steps with no wait between them, then reads their records.
  void advance(const Operation& step, Index count, std::vector<HistoryRow>& history);

  Examples examples_;
  NetworkConfig network_;
  TrainConfig config_;
  Split split_;
  double variance_;
  TrainingStep model_;
  Program step_;
  TrainResult result_;
};

}  // namespace vqmorph
