// The classes against a user's own categories.
#pragma once

#include "report/sections.hpp"

namespace vqmorph {

/// For each class, its commonest category as label_NAME. That one's share of the class's labelled
/// members is purity_NAME, and the share of it that is in the class completeness_NAME.
io::Table commonest_categories(const io::Categories& categories, const Partition& classes);

/// Adds how many of each category are in each class, if the labels have any.
void add_categories(Report& report, const Clustering& clustering);

}  // namespace vqmorph
