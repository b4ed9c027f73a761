// The table of classes and their agreement with the labels, for files and for the terminal.
#pragma once

#include <string>
#include <vector>

#include "cluster/accuracy.hpp"
#include "cluster/dominance.hpp"
#include "io/tables/table.hpp"
#include "tools/json.hpp"

namespace vqmorph {

io::Table class_table(const std::vector<ClusterProfile>& profiles, bool labelled);

Json as_json(const EarlyLateScore& score);
std::string format_score(const EarlyLateScore& score);

}  // namespace vqmorph
