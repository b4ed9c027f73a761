// Whether the classes come back from other galaxies of the same kind.
#pragma once

#include <span>

#include "cluster/partition.hpp"

namespace vqmorph {

/// At most `count` rows, in order: those whose ids hash lowest, so the rows' order does not matter.
Members sample_rows(const std::vector<std::string>& ids, Index count, std::uint64_t seed);

/// Hubert and Arabie's: 1 for the same partition, and 0 for the agreement of chance.
double adjusted_rand_index(std::span<const Index> a, std::span<const Index> b);

/// For each class of `a`, from 1 to `count`, its greatest overlap over union with a class of `b`;
/// NaN if it is empty.
std::vector<double> best_jaccards(std::span<const Index> a, Index count, std::span<const Index> b);

struct Stability {
  struct Trial {
    Index galaxies = 0;
    Index classes = 0;
    double top_split = 0;  ///< These two are adjusted Rand indices.
    double all_classes = 0;
  };
  std::vector<Trial> trials;     ///< None if a subsample is too small for the classes.
  std::vector<double> jaccards;  ///< Of each class: the mean over the trials.
};

/// Two clusterings of the same galaxies.
Stability::Trial compare_classes(const std::vector<Index>& before, const ClassTree& tree_before,
                                 const std::vector<Index>& after, const ClassTree& tree_after);

/// Clusters subsamples in the same way, and compares them with `classes`. Each has four fifths of
/// the galaxies, up to a cap.
Stability test_stability(Backend& backend, const std::vector<std::string>& ids,
                         const CodeMatrix& codes, const CodeMatrix& rotated,
                         const Partition& classes, const ClusterOptions& options,
                         std::uint64_t seed, const Observer& observer = {},
                         std::span<const Traits> traits = {});

}  // namespace vqmorph
