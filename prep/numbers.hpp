// The numbers that a network may be told beside a stamp: what standardising the stamp took from it.
#pragma once

#include <string>
#include <vector>

#include "prep/prepare.hpp"

namespace vqmorph {

/// Throws an InvalidOption unless these stamps have numbers of all these names.
void require_known_numbers(const std::vector<std::string>& names, const Preprocessing& settings);

/// One that could not be measured is 0.
void append_numbers(const std::vector<std::string>& names, const Prepared& galaxy,
                    std::vector<float>& numbers);

}  // namespace vqmorph
