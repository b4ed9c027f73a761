#pragma once

#include <functional>

#include "explore/descriptors.hpp"

namespace vqmorph {

struct NearNeighbour {
  float squared_distance;
  std::int32_t row;

  auto operator<=>(const NearNeighbour&) const = default;
};

inline constexpr Index kMaxNearNeighbours = 32;

/// Calls visit(query, its `count` nearest among a few thousand references), nearest first, from
/// many threads. A query's result does not depend on the others.
void for_nearest(const Descriptors& references, const Descriptors& queries, Index count,
                 const std::function<void(Index, std::span<const NearNeighbour>)>& visit);

}  // namespace vqmorph
