// The numbers that a network may be told beside a stamp: what standardising the stamp took from it.
#pragma once

#include <string>
#include <vector>

#include "base/circumstances.hpp"
#include "prep/prepare.hpp"

namespace vqmorph {

/// Throws an InvalidOption unless these stamps have numbers of all these names.
void require_known_numbers(const std::vector<std::string>& names, const Preprocessing& settings);

/// `seeing` is NaN if it is unknown.
Circumstances circumstances_of(const Prepared& galaxy, double seeing, bool stretched);

/// Whether it is a picture whose sky is grey and noisy, as a plotting library's logarithm makes it.
bool is_stretched_hard(const Circumstances& galaxy);

/// One that is unknown is 0.
void append_numbers(const std::vector<std::string>& names, const Circumstances& galaxy,
                    std::vector<float>& numbers);

}  // namespace vqmorph
