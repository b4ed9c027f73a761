// The tables that need the galaxies' traits.
#pragma once

#include "report/sections.hpp"

namespace vqmorph {

/// For each class, how many members are `flagged` as untrusted, and its `name`. No columns if there
/// are no traits.
io::Table named_classes(const Partition& classes, std::span<const Traits> traits);

/// Adds how many galaxies have each type and each feature, if they have traits.
void add_types(Report& report, const Clustering& clustering);

}  // namespace vqmorph
