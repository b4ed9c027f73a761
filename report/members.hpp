#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cluster/centres.hpp"
#include "cluster/partition.hpp"

namespace vqmorph {

/// The rows of the galaxies that stand for a class. Equals go by a hash of their ids.
struct Exemplars {
  static constexpr Index kOutliers = 3;

  Index medoid = -1;  ///< Nearest to the others; -1 if the classes have no centres.
  Members random;
  Members outliers;  ///< Farthest from the others, the farthest first.
};

/// For each class, with up to `random` random members. `centres` may be null.
std::vector<Exemplars> choose_exemplars(const std::vector<std::string>& ids,
                                        const CodeMatrix& codes, const Partition& classes,
                                        const Centres* centres, Index random, std::uint64_t seed,
                                        std::span<const Traits> traits = {});

/// The rows of each class.
std::vector<Members> members_of(const Partition& classes);

}  // namespace vqmorph
