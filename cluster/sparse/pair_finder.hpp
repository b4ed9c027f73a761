#pragma once

#include <functional>
#include <span>
#include <vector>

#include "cluster/sparse/forest.hpp"
#include "kernels/packed_codes.hpp"

namespace vqmorph::sparse {

/// Told the pairs of galaxies compared so far in a pass, and their total.
using PassObserver = std::function<void(Index done, Index total)>;

/// One pass: feeds the back end's ClosePairs with tiles. Clusters are numbered by their place in
/// `names`. Those from `first_row` on are compared with all before them.
class PairFinder {
 public:
  struct Tile {
    ClusterRange rows;
    ClusterRange columns;

    [[nodiscard]] bool triangle() const { return rows.first == columns.first; }
    [[nodiscard]] Index galaxy_pairs() const {
      return rows.galaxies() * columns.galaxies() / (triangle() ? 2 : 1);
    }
  };

  /// Gets each tile's pairs. It may lower the reaches of that tile's clusters.
  using Taker = std::function<void(const Tile&, std::span<const ClosePair>)>;

  PairFinder(Backend& backend, const Forest& forest, const std::vector<Name>& names,
             Index first_row);

  /// `expected` is about how many of all the clusters are within reach, for each galaxy.
  void run(const std::vector<float>& reaches, Index expected, const Taker& take,
           const PassObserver& observe);

 private:
  [[nodiscard]] bool small_enough(const Tile& tile, Index expected) const;
  [[nodiscard]] ClusterRange range(Index first, Index last) const {
    return {first, last, starts_[first], starts_[last]};
  }
  void split(const Tile& tile, std::vector<Tile>& pending) const;
  /// False if there were too many pairs to report.
  bool compare(const Tile& tile, std::span<const float> reaches, const Taker& take);

  Index first_row_;
  PackedCodes codes_;
  Arena arena_;
  std::vector<std::int32_t> starts_{0};
  View<float> reaches_;
  ClosePairs op_;
  std::vector<ClosePair> found_;
};

}  // namespace vqmorph::sparse
