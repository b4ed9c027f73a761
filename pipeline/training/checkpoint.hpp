#pragma once

#include <optional>

#include "base/observer.hpp"
#include "pipeline/recipes/model_settings.hpp"
#include "vq/trainer.hpp"

namespace vqmorph {

inline constexpr const char* kCheckpointName = "checkpoint.h5";

/// What a run trains on and with, which must be the same for it to go on.
struct RunIdentity {
  ModelSettings settings;
  Index sample = 0;  ///< The most galaxies that it takes.
  std::string stamps_checksum;
  /// A change in these changes only the rounding.
  std::string hardware;
  int threads = 1;
};

struct Checkpoint {
  RunIdentity run;
  Snapshot snapshot;
};

/// Replaces the file in one step, so that a kill leaves the old one or the new.
void write_checkpoint(const io::Path& path, const Checkpoint& checkpoint);

/// Nothing if there is none. Throws if it is damaged or of a newer format.
std::optional<Checkpoint> read_checkpoint(const io::Path& path);

/// How the run differs from one with these settings and stamps; empty if it does not.
std::string change_from(const ModelSettings& settings, const std::string& stamps,
                        const RunIdentity& run);

/// Throws, naming the `place`, unless the run is the checkpoint's.
void require_resumable(const io::Path& place, const Checkpoint& earlier, const RunIdentity& run,
                       const Observer& observer);

/// Where and how often to leave a checkpoint. With no path, none is left.
struct Checkpointing {
  io::Path path{};
  double seconds = 10;
};

/// Runs the trainer, from an `earlier` snapshot if there is one, and reports its progress as the
/// `task`. If it is cancelled, it leaves a checkpoint first.
TrainResult run_with_checkpoints(Trainer& trainer, const RunIdentity& run,
                                 std::optional<Snapshot> earlier,
                                 const Checkpointing& checkpointing, const char* task,
                                 const Observer& observer);

}  // namespace vqmorph
