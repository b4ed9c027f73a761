// The table of classes and their agreement with the labels, for files and for the terminal.
#pragma once

#include <string>
#include <vector>

#include "cluster/accuracy.hpp"
#include "cluster/dominance.hpp"
#include "io/results/json.hpp"
#include "io/tables/table.hpp"

namespace vqmorph {

io::Table class_table(const std::vector<ClusterProfile>& profiles, bool labelled);

io::Json as_json(const EarlyLateScore& score);
std::string format_score(const EarlyLateScore& score);

}  // namespace vqmorph
