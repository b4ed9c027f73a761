#pragma once

#include <functional>
#include <optional>

#include "io/results/folder_lock.hpp"
#include "pipeline/training/training.hpp"

namespace vqmorph {

struct RunOptions {
  FitOptions fit{};
  double checkpoint_seconds = 10;
  /// If it is set, each layer of a step is timed before training, and the times go here too.
  std::function<void(const StepProfile&)> on_profile{};
};

/// A training run that is kept in a folder, so that it can be stopped and taken up again: a
/// checkpoint, and in the end model.h5, codes.fits, history.csv and summary.json.
class RunFolder {
 public:
  /// With `resume`, it reads what the folder holds. Throws if that must not be replaced, or if
  /// another job is using the folder.
  RunFolder(io::Destination folder, bool resume);

  /// That of the run to be resumed, if there is one.
  [[nodiscard]] const std::optional<Recipe>& earlier_recipe() const { return earlier_recipe_; }

  /// Trains and encodes. Each stage's results are whole before the next begins, and summary.json
  /// marks the end. Call it once.
  void run(const ImageSource& images, const Recipe& recipe, const RunOptions& options = {},
           const Observer& observer = {});

 private:
  [[nodiscard]] bool already_finished(const RunIdentity& run) const;

  io::Path folder_;
  io::FolderLock lock_;
  bool force_;
  bool resume_;
  std::optional<Checkpoint> checkpoint_;
  std::optional<Recipe> earlier_recipe_;
};

}  // namespace vqmorph
