#pragma once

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
  double nearest = 0;  ///< The lowest height in the list, when a sweep last looked.
};

/// Whether the bound would be false without this neighbour, which is as it is now.
inline bool must_be_listed(const Forest& forest, Name cluster, const Rank& horizon,
                           const Neighbour& other, const Rank& other_horizon) {
  constexpr double kAboveRounding = 1 + 1e-12;
  return other.height <= kAboveRounding * mean_reach<double>(forest.ward(), forest.size(cluster),
                                                             other.size, horizon.height,
                                                             other_horizon.height);
}

/// Brings the lists up to date as clusters merge, reusing the sums that they hold.
class NeighbourUpdater {
 public:
  NeighbourUpdater(Forest& forest, std::vector<Neighbours>& neighbours)
      : forest_(&forest), neighbours_(&neighbours) {}

  /// The nearest in its list; null if that is empty.
  const Neighbour* nearest(Name cluster);
  /// Merges a cluster with its nearest neighbour, and their lists.
  void merge(Name cluster, Neighbour nearest);

 private:
  /// A known sum between some members of `cluster` and one of the two sides being merged.
  struct Piece {
    Name cluster;
    Name side;
    std::int32_t offset;
    std::int32_t size;
    std::int64_t sum;
  };

  void add_piece(Name side, const Neighbour& neighbour);
  /// Gives `updated_` the whole sum between `sides` and each cluster in `pieces_`.
  void complete_sums(std::initializer_list<Name> sides);
  [[nodiscard]] std::int64_t complete_sum(Name side, Name cluster,
                                          std::span<const Piece> pieces) const;
  /// Adds to the cluster's list those of `updated_` that must be listed.
  void keep_updated(Name cluster);
  [[nodiscard]] Rank merged_horizon(Name a, Name b, double height) const;

  Forest* forest_;
  std::vector<Neighbours>* neighbours_;
  std::vector<Piece> pieces_;
  std::vector<Neighbour> updated_;
  std::vector<Index> piece_starts_;  ///< In `pieces_`, of each of `updated_`, and then the end.
};

}  // namespace vqmorph::sparse
