#pragma once

#include "explore/descriptors.hpp"

namespace vqmorph {

/// Active learning by greedy facility location. Each choice among the candidates is the one that
/// brings a label nearest to most of the others, and the doubtful ones count for most. Doubt alone
/// would choose twenty galaxies from one boundary. All the descriptors have a length of 1.
///
/// `margins` has each candidate's highest probability less its second; or is empty.
std::vector<Index> suggest_labelling(const Descriptors& candidates, std::span<const float> margins,
                                     const Descriptors& labelled, Index count);

}  // namespace vqmorph
