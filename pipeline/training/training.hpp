#pragma once

#include <memory>
#include <optional>

#include "pipeline/model.hpp"
#include "pipeline/training/checkpoint.hpp"
#include "pipeline/training/run_report.hpp"
#include "pipeline/training/sample.hpp"

namespace vqmorph {

/// The most galaxies that a run takes unless it is told: enough that no step sees one twice, and
/// never so few that rare kinds would be missing.
Index useful_sample(const Recipe& recipe);

/// The stages of fitting a model, for callers that need to come between them.
class Training {
 public:
  /// Chooses the device, and only then reads and prepares the galaxies. With `to_encode` it also
  /// makes what their codes will need, if there is room. A run that goes on from an `earlier` one
  /// takes its sample and threads, whatever this machine has.
  Training(const ImageSource& images, Recipe recipe, const FitOptions& options, Observer observer,
           bool to_encode, const RunIdentity* earlier = nullptr);

  [[nodiscard]] const RunIdentity& identity() const { return run_; }
  [[nodiscard]] const DeviceChoice& device() const { return device_; }
  [[nodiscard]] Dtype type() const;
  [[nodiscard]] const Sample& sample() const { return sample_; }

  [[nodiscard]] StepProfile profile() const;

  /// Call it once. If it is cancelled, it leaves a checkpoint first.
  Model train(std::optional<Snapshot> earlier = {}, const Checkpointing& checkpointing = {});
  /// Of `train`.
  [[nodiscard]] const TrainResult& result() const { return result_; }

  /// The codes of the whole input, unless it must be read again for them. It frees the stamps.
  std::optional<Codes> encode_from_memory(const Model& model);

 private:
  void take_taught_parts(Recipe& recipe, const RunIdentity* earlier);
  void choose_device(const Recipe& recipe);

  const ImageSource* images_;
  FitOptions options_;
  Observer observer_;
  ScopedThreads threads_;
  DeviceChoice device_;
  Weights taught_;
  Sample sample_;
  RunIdentity run_;
  TrainResult result_;
};

}  // namespace vqmorph
