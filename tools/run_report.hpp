// The tables that a training run leaves.
#pragma once

#include <vector>

#include "io/table.hpp"
#include "vq/profile.hpp"
#include "vq/trainer.hpp"

namespace vqmorph {

/// Without the quantiser's columns if the model has none.
io::Table history_table(const std::vector<HistoryRow>& history, const NetworkConfig& network);

/// With a last row of totals.
io::Table profile_table(std::vector<LayerTime> layers);

}  // namespace vqmorph
