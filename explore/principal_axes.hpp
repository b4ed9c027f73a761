#pragma once

#include <span>
#include <vector>

#include "base/code_matrix.hpp"

namespace vqmorph {

/// The first `count` principal axes of the codes' one-hot vectors, as a table of positions x
/// alphabet x count. The sum of a code's rows is its components about the mean, and over these
/// codes its mean squared length is 1. `alphabet` is a power of two.
std::vector<float> one_hot_axes(const CodeMatrix& codes, Index alphabet, Index count);

/// The first `count` principal axes of some centred rows of this length, one after another.
std::vector<float> principal_axes(std::span<const float> rows, Index length, Index count);

}  // namespace vqmorph
