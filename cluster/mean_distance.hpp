// Mean Hamming distances over many pairs, in linear time: the pairs that match at a position are
// the products of how often each code occurs there.
#pragma once

#include <span>

#include "base/code_matrix.hpp"

namespace vqmorph {

/// Over all pairs of a member of `a` and a member of `b`, as a fraction of the positions.
double mean_distance_between(const CodeMatrix& codes, std::span<const Index> a,
                             std::span<const Index> b);

/// Between each member's code and its own row of `copies`.
double mean_distance_to_copies(const CodeMatrix& codes, const CodeMatrix& copies,
                               std::span<const Index> members);

}  // namespace vqmorph
