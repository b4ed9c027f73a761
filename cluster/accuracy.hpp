#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/index.hpp"
#include "base/label.hpp"

namespace vqmorph {

/// How well clusters, each named early or late, agree with the labels.
struct Agreement {
  double accuracy = 0;  ///< With each cluster named by its majority.
  /// The mean of the two recalls, with each cluster named by dominance: chance is 0.5 for any mix.
  double balanced = 0;
};

struct EarlyLateScore {
  Index early = 0;
  Index late = 0;
  double majority_baseline = 0;  ///< The accuracy of giving every galaxy the commoner answer.
  Agreement in_sample;           ///< As in the paper. It flatters small clusters.
  Agreement held_out;            ///< Named on four fifths of the galaxies, scored on the other.
};

/// Empty unless the labels have both early and late galaxies.
std::optional<EarlyLateScore> score_early_late(std::span<const Index> cluster, Index count,
                                               const std::vector<std::string>& ids,
                                               const Labels& labels);

}  // namespace vqmorph
