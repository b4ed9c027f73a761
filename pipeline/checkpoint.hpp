#pragma once

#include <optional>

#include "pipeline/model_settings.hpp"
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

/// Replaces the folder's checkpoint in one step, so that a kill leaves the old one or the new.
void write_checkpoint(const io::Path& folder, const Checkpoint& checkpoint);

/// Nothing if the folder has none. Throws if it is damaged or of a newer format.
std::optional<Checkpoint> read_checkpoint(const io::Path& folder);

}  // namespace vqmorph
