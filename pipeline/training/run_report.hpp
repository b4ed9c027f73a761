// What a training run reports.
#pragma once

#include <vector>

#include "io/tables/table.hpp"
#include "pipeline/training/checkpoint.hpp"
#include "vq/profile.hpp"
#include "vq/trainer.hpp"

namespace vqmorph {

/// Without the quantiser's columns if the model has none.
io::Table history_table(const TrainResult& result, const NetworkConfig& network);

/// With a last row of totals.
io::Table profile_table(std::vector<LayerTime> layers);

struct RunCounts {
  Index input = 0;  ///< That could be used.
  Index skipped = 0;
  Index training = 0;
  Index validation = 0;
  CodeUse codes{};  ///< In the encoded input.
};

io::Json run_summary(const RunIdentity& run, const TrainResult& result, const RunCounts& counts,
                     const Backend& backend, Dtype type, const std::string& model_checksum);

/// Lines for the user, with a warning if the codebook has collapsed.
io::Texts describe_model(const Recipe& recipe, const TrainResult& result, CodeUse codes);

}  // namespace vqmorph
