// ClosePairs on the CPU. A lane of a vector holds one column cluster, and takes its members in
// turn, so that its sum with a row cluster needs no addition across lanes.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/backend.hpp"

namespace vqmorph::cpu {

/// The most mismatches at which two single galaxies are within a reach, for Ward.
inline float root_of_reach(float reach) { return std::sqrt(std::max(reach, 0.F)) + 1e-3F; }

/// Row clusters, the smallest first, so that the loops over their members are predictable.
struct PairRows {
  struct Row {
    std::int32_t cluster;
    std::int32_t size;
    float count;  ///< Its size again.
    float own;    ///< Half its size times its spread.
    float reach;
    float root;  ///< Of the reach.
  };

  std::vector<Row> rows;
  std::vector<std::uint64_t> members;  ///< Each one's planes side by side.
};

/// Column clusters of like size, one in each lane, or else a large one that is dealt to all lanes.
struct PairGroup {
  static constexpr int kMaxLanes = 16;

  bool dealt = false;
  Index depth = 0;  ///< The most members in a lane.
  std::array<std::int32_t, kMaxLanes> clusters{};
  std::array<std::int64_t, kMaxLanes> depths{};
  std::uint64_t* planes = nullptr;  ///< By member, then plane, then lane. It starts a cache line.
};

/// A row cluster that may be within reach of those lanes whose bits are set.
struct PairHit {
  std::int32_t row;
  unsigned lanes;
  std::array<std::int64_t, PairGroup::kMaxLanes> sums;
};

struct PairKernel {
  std::string_view name;
  int lanes;
  /// `hits` has room for one for each row. It gives their number.
  Index (*scan)(const ClosePairs& op, const PairRows& rows, const PairGroup& group, PairHit* hits);
};

/// The kernels that this processor can run, fastest first.
std::vector<PairKernel> pair_kernels();

Operation plan(const ClosePairs& op, PairKernel kernel);

}  // namespace vqmorph::cpu
