#pragma once

#include "io/tables/table.hpp"

namespace vqmorph {

/// As SVG. It has a panel for each feature against the column `by`, or with no bins one for all.
std::string fraction_plot(const io::Table& fractions, const std::string& by);

}  // namespace vqmorph
