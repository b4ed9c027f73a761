// The clusters of a ClosePairs operation, laid out as the CPU's scans read them.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "kernels/operations.hpp"

namespace vqmorph::cpu {

using ClusterList = std::span<const std::int32_t>;

/// A cluster this large fills most of a PairGroup's lanes by itself.
inline constexpr Index kDealtSize = 96;

inline std::int32_t cluster_size(const ClosePairs& op, Index cluster) {
  return op.starts.data[cluster + 1] - op.starts.data[cluster];
}

/// The smallest first. Those of kDealtSize or more count as equal.
std::vector<std::int32_t> by_size(const ClosePairs& op, ClusterRange range);

/// A galaxy's codes, as the keys to a table that has a vector for each position and code.
class TableKeys {
 public:
  static constexpr int kPositions = 64;
  static constexpr int kBits = 4;
  static constexpr int kCodes = 1 << kBits;
  static constexpr int kEntries = kPositions * kCodes;

  static bool suit(const BitPlanes& codes) { return codes.words == 1 && codes.bits <= kBits; }

  TableKeys() = default;
  TableKeys(const BitPlanes& codes, Index galaxy);

  template <class Vector>
  [[nodiscard]] Vector& entry(Vector* table, int position) const {
    using Byte = std::conditional_t<std::is_const_v<Vector>, const char, char>;
    return *reinterpret_cast<Vector*>(reinterpret_cast<Byte*>(table + position * kCodes) +
                                      keys_[position] * (sizeof(Vector) / kScale));
  }

 private:
  /// A key is a code times this, so that an address needs no shift.
  static constexpr unsigned kScale = 8;

  std::array<std::uint8_t, kPositions> keys_;
};

/// No two single galaxies that are within this one's reach have more.
unsigned most_mismatches(const ClosePairs& op, Index cluster);

struct PairRow {
  std::int32_t cluster;
  std::int32_t size;
  float count;  ///< Its size again.
  float own;    ///< Half its size times its spread.
  float reach;
  unsigned most;                ///< Its most_mismatches.
  const std::uint64_t* planes;  ///< Each member's side by side.
  const TableKeys* keys;        ///< Each member's, if they were asked for.
};

/// Row clusters, the smallest first, so that the loops over their members are predictable.
class PairRows {
 public:
  PairRows(const ClosePairs& op, bool with_keys);

  [[nodiscard]] std::span<const PairRow> all() const { return rows_; }

 private:
  std::vector<PairRow> rows_;
  std::unique_ptr<std::uint64_t[]> planes_;
  std::unique_ptr<TableKeys[]> keys_;
};

/// Column clusters of like size, one in each lane, or else one that is dealt to all the lanes.
/// It is held in the thread's scratch.
struct PairGroup {
  static constexpr int kMaxLanes = 16;

  PairGroup(const ClosePairs& op, ClusterList columns, int lanes);

  bool dealt;
  Index depth;  ///< The most members in a lane.
  std::array<std::int32_t, kMaxLanes> clusters{};
  std::array<std::int64_t, kMaxLanes> depths{};
  std::uint64_t* planes;  ///< By member, then plane, then lane. It starts a cache line.
};

/// A row cluster that may be within reach of those lanes of a group whose bits are set.
struct PairHit {
  std::int32_t row;
  unsigned lanes;
  std::array<std::int64_t, PairGroup::kMaxLanes> sums;
};

}  // namespace vqmorph::cpu
