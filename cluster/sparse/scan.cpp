#include "cluster/sparse/scan.hpp"

#include <omp.h>

#include <algorithm>
#include <cmath>

#include "base/random.hpp"

namespace vqmorph::sparse {
namespace {

class Scan {
 public:
  Scan(const Forest& forest, std::vector<Neighbours>& neighbours, double height, Index each)
      : forest_(&forest),
        neighbours_(&neighbours),
        each_(each),
        names_(forest.names()),
        renewed_(forest.galaxies()),
        growing_(names_.size(), {{}, kLastRank}) {
    for (const Name name : names_) {
      renewed_[name] = neighbours[name].horizon.height <= height;
      if (renewed_[name]) {
        neighbours[name] = {{}, kLastRank};
      } else {
        ++first_renewed_;
      }
    }
    // Shuffled, the clusters that one has met so far are a fair sample of them all.
    Random(names_.size()).shuffle(names_);
    std::ranges::stable_partition(names_, [&](Name name) { return !renewed_[name]; });
    for (const Name name : names_) {
      known_.push_back({forest.own_sum(name), forest.size(name)});
      reaches_.push_back(static_cast<float>(neighbours[name].horizon.height));
    }
  }

  void run(Backend& backend, const PassObserver& observe) {
    PairFinder(backend, *forest_, names_, first_renewed_)
        .run(
            reaches_, each_,
            [&](const PairFinder::Tile& tile, std::span<const ClosePair> pairs) {
              meet(tile);
              take(tile, pairs);
            },
            observe);
#pragma omp parallel for schedule(dynamic, 64)
    for (Index cluster = first_renewed_; cluster < std::ssize(names_); ++cluster) {
      trim(cluster);
      growing_[cluster].find_nearest(names_[cluster]);
      (*neighbours_)[names_[cluster]] = std::move(growing_[cluster]);
    }
  }

 private:
  /// In the order of `names_`, so that a tile's are together in memory.
  struct Known {
    std::int64_t own_sum;
    std::int32_t size;
    std::int32_t met = 0;  ///< The clusters that it has been compared with.
  };

  void meet(const PairFinder::Tile& tile) {
    const auto add = [&](ClusterRange own, ClusterRange others) {
      for (Index cluster = own.first; cluster < own.last; ++cluster) {
        known_[cluster].met += static_cast<std::int32_t>(others.count());
      }
    };
    add(tile.rows, tile.columns);
    add(tile.triangle() ? ClusterRange() : tile.columns, tile.rows);
  }

  /// Each thread looks after its own clusters' lists. The order of the pairs leaves no trace.
  void take(const PairFinder::Tile& tile, std::span<const ClosePair> pairs) {
#pragma omp parallel if (pairs.size() > 256)
    {
      const auto threads = static_cast<unsigned>(omp_get_num_threads());
      const auto thread = static_cast<unsigned>(omp_get_thread_num());
      const auto own = [&](unsigned cluster) {
        return cluster >= first_renewed_ && cluster / 32 % threads == thread;
      };
      for (const auto& [row, column, sum] : pairs) {
        if (own(row)) {
          offer(row, column, sum);
        }
        if (own(column)) {
          offer(column, row, sum);
        }
      }
      for (const ClusterRange& range : {tile.rows, tile.columns}) {
        for (Index cluster = range.first; cluster < range.last; ++cluster) {
          if (own(cluster) && 2 * std::ssize(growing_[cluster].list) > 3 * wanted(cluster)) {
            trim(cluster);
          }
        }
      }
    }
  }

  /// Any horizon is true, so it can be lowered early, to about where it will end: past the share of
  /// its neighbours that the cluster should have met by now, with some room for chance.
  [[nodiscard]] Index wanted(Index cluster) const {
    const auto all = static_cast<float>(each_ * known_[cluster].size);
    const float share = static_cast<float>(known_[cluster].met) / static_cast<float>(names_.size());
    return static_cast<Index>(
        std::min(all, all * share + 1.5F * std::sqrt(all * share * (1 - share)) + 3));
  }

  /// Between two renewed clusters, whichever has the higher horizon lists all that is needed.
  [[nodiscard]] bool needed(Index cluster, const Neighbour& other) const {
    const Name name = names_[cluster];
    const Rank& horizon = growing_[cluster].horizon;
    return Rank::of(other.height, name, other.name) <= horizon ||
           (first_renewed_ > 0 && !renewed_[other.name] &&
            must_be_listed(*forest_, name, horizon, other, (*neighbours_)[other.name].horizon));
  }

  void offer(Index cluster, Index other, std::int64_t sum) {
    const Known& a = known_[cluster];
    const Known& b = known_[other];
    const Neighbour neighbour{
        merge_height(forest_->ward(), sum, a.size, a.own_sum, b.size, b.own_sum), sum,
        names_[other], b.size};
    if (!needed(cluster, neighbour)) {
      return;
    }
    std::vector<Neighbour>& list = growing_[cluster].list;
    if (list.size() == list.capacity()) {
      trim(cluster);
      const Index kept = std::max(each_ * a.size, std::ssize(list));
      list.reserve(std::min(kept + kept / 4 + 1, std::ssize(names_)));
    }
    list.push_back(neighbour);
  }

  void trim(Index cluster) {
    std::vector<Neighbour>& list = growing_[cluster].list;
    Rank& horizon = growing_[cluster].horizon;
    if (const Index count = wanted(cluster); std::ssize(list) >= count) {
      const auto last = list.begin() + count - 1;
      std::nth_element(list.begin(), last, list.end());
      // It must not rise again, since pairs beyond it have been passed over.
      horizon = std::min(horizon, Rank::of(last->height, names_[cluster], last->name));
      reaches_[cluster] = static_cast<float>(horizon.height);
      list.erase(std::remove_if(last + 1, list.end(),
                                [&](const Neighbour& other) { return !needed(cluster, other); }),
                 list.end());
    }
  }

  const Forest* forest_;
  std::vector<Neighbours>* neighbours_;
  Index each_;
  std::vector<Name> names_;  ///< Of the clusters as the back end numbers them, the renewed last.
  std::vector<bool> renewed_;
  std::vector<Known> known_;
  /// The renewed clusters' lists, in the order of `names_`, so that threads share no cache line.
  std::vector<Neighbours> growing_;
  Index first_renewed_ = 0;
  std::vector<float> reaches_;
};

}  // namespace

void scan(Backend& backend, const Forest& forest, std::vector<Neighbours>& neighbours,
          double height, Index each, const PassObserver& observe) {
  Scan(forest, neighbours, height, each).run(backend, observe);
}

}  // namespace vqmorph::sparse
