#pragma once

#include "tools/checkpoint.hpp"
#include "tools/commands.hpp"

namespace vqmorph {

/// Trains from the start, or from `earlier`. Leaves a checkpoint in the output folder every
/// `seconds`, after the last step, and when a signal comes, which then ends the process.
TrainResult train_with_checkpoints(Trainer& trainer, const RunIdentity& run,
                                   std::optional<Snapshot> earlier, const CommonOptions& common,
                                   double seconds);

}  // namespace vqmorph
