#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "cluster/sparse/forest.hpp"
#include "kernels/shared_math.hpp"

namespace vqmorph::sparse {

/// Another cluster, as it was when it had this size.
struct Neighbour {
  double height = 0;
  std::int64_t sum = 0;
  Name name = 0;
  std::int32_t size = 0;

  [[nodiscard]] Rank rank(Name cluster) const { return Rank::of(height, cluster, name); }

  /// For neighbours of one cluster this is the order of their Ranks.
  friend bool operator<(const Neighbour& a, const Neighbour& b) {
    return a.height < b.height || (a.height == b.height && a.name < b.name);
  }
};

/// A cluster's near neighbours, and a bound for the rest. If neither of two clusters lists any part
/// of the other, they rank after the lower of their horizons, and their height is at least the mean
/// of the horizons' heights that `mean_reach` gives. Merges keep that true, and raise the horizons.
struct Neighbours {
  std::vector<Neighbour> list;
  Rank horizon;
  Rank nearest{};  ///< The lowest in the list.

  void find_nearest(Name cluster) {
    nearest = list.empty() ? kLastRank : std::ranges::min(list, std::less()).rank(cluster);
  }
};

/// Whether the bound would be false without this neighbour, which is as it is now.
inline bool must_be_listed(const Forest& forest, Name cluster, const Rank& horizon,
                           const Neighbour& other, const Rank& other_horizon) {
  constexpr double kAboveRounding = 1 + 1e-12;
  return other.height <= kAboveRounding * mean_reach<double>(forest.ward(), forest.size(cluster),
                                                             other.size, horizon.height,
                                                             other_horizon.height);
}

/// Of the cluster that this pair will make.
Rank merged_horizon(const Forest& forest, const std::vector<Neighbours>& neighbours, Rank pair);

/// Brings the lists up to date as clusters merge, reusing the sums that they hold. Each thread has
/// its own, in its own cache lines, and gives it other clusters.
class alignas(64) NeighbourUpdater {
 public:
  NeighbourUpdater(Forest& forest, std::vector<Neighbours>& neighbours)
      : forest_(&forest), neighbours_(&neighbours) {}

  /// Those in its list that rank no later than `last`, all as they are now.
  std::span<const Neighbour> up_to(Name cluster, Rank last);
  /// For two clusters that have just merged.
  void merge_lists(Name kept, Name absorbed);

 private:
  /// The members of one cluster, or of one of the two that have just made it.
  using Side = std::span<const std::uint64_t>;

  /// A known sum between some members of `cluster` and a side.
  struct Piece {
    Name cluster;
    std::int32_t side;
    std::int32_t offset;
    std::int32_t size;
    std::int64_t sum;
  };

  void add_piece(std::int32_t side, const Neighbour& neighbour);
  /// Gives `updated_` the whole sum between `sides` and each cluster in `pieces_`.
  void complete_sums(std::span<const Side> sides);
  [[nodiscard]] std::int64_t complete_sum(std::span<const Side> sides, Name cluster,
                                          std::span<const Piece> pieces) const;
  /// Adds to the cluster's list those of `updated_` that must be listed.
  void keep_updated(Name cluster);

  Forest* forest_;
  std::vector<Neighbours>* neighbours_;
  std::vector<Piece> pieces_;
  std::vector<Neighbour> updated_;
  std::vector<Index> piece_starts_;  ///< In `pieces_`, of each of `updated_`, and then the end.
};

}  // namespace vqmorph::sparse
