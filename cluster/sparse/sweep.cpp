// A sweep goes in rounds. A round looks at all the pairs up to some rank, and merges the reciprocal
// nearest neighbours among them. No merge brings a cluster nearer to a third than both its parts
// were, so these are merges of the tree in whatever order, and threads can share their lists.
#include "cluster/sparse/sweep.hpp"

#include <algorithm>
#include <queue>

namespace vqmorph::sparse {
namespace {

/// Clusters by a rank of theirs, lowest first. An entry lapses when its cluster merges.
class Queue {
 public:
  struct Entry {
    Rank rank;
    Name cluster;
    std::int32_t size;

    bool operator<(const Entry& other) const { return other.rank < rank; }
  };

  explicit Queue(const Forest& forest) : forest_(&forest) {}

  void push(Rank rank, Name cluster) { entries_.push({rank, cluster, forest_->size(cluster)}); }
  void pop() { entries_.pop(); }

  /// Null if there is none.
  const Entry* top() {
    while (!entries_.empty() && forest_->size(entries_.top().cluster) != entries_.top().size) {
      entries_.pop();
    }
    return entries_.empty() ? nullptr : &entries_.top();
  }

 private:
  const Forest* forest_;
  std::priority_queue<Entry> entries_;
};

class Sweep {
 public:
  Sweep(Forest& forest, std::vector<Neighbours>& neighbours)
      : forest_(&forest),
        neighbours_(&neighbours),
        nearest_(forest),
        horizons_(forest),
        paired_(forest.galaxies()) {
    // A sweep seldom goes far past the lowest horizon, so the queues hold nothing beyond that.
    const std::vector<Name> names = forest.names();
    const auto horizon_of = [&](Name cluster) { return neighbours[cluster].horizon.height; };
    limit_ = 1.35 * horizon_of(std::ranges::min(names, {}, horizon_of));
    for (const Name name : names) {
      enter(name);
    }
  }

  double run(Index few) {
    // A round looks at only a few times as many clusters as it is likely to merge.
    constexpr Index kMostInRound = 1024;
    for (Index count = kMostInRound; forest_->clusters() > few;) {
      const Rank last = take_lowest(count);
      if (round_.empty()) {
        break;
      }
      const std::vector<Pair> pairs = reciprocal(pairs_up_to(last));
      merge(pairs);
      count = std::min(kMostInRound, 8 * (std::ssize(pairs) + 2));
    }
    return lowest_horizon().height;
  }

 private:
  struct Pair {
    Rank rank;
    std::int64_t sum;
  };

  void enter(Name cluster) {
    const Neighbours& own = (*neighbours_)[cluster];
    if (own.horizon.height <= limit_) {
      horizons_.push(own.horizon, cluster);
    }
    enter_nearest(cluster);
  }

  void enter_nearest(Name cluster) {
    if (const Rank& rank = (*neighbours_)[cluster].nearest; rank.height <= limit_) {
      nearest_.push(rank, cluster);
    }
  }

  Rank lowest_horizon() {
    return horizons_.top() != nullptr ? horizons_.top()->rank : Rank{limit_, INT32_MAX};
  }

  /// Fills `round_` with the clusters that may list a pair before the rank that it gives.
  Rank take_lowest(Index count) {
    round_.clear();
    const Rank horizon = lowest_horizon();
    while (nearest_.top() != nullptr && nearest_.top()->rank <= horizon) {
      const Queue::Entry entry = *nearest_.top();
      nearest_.pop();
      round_.push_back(entry.cluster);
      if (std::ssize(round_) == count) {
        return entry.rank;
      }
    }
    return horizon;
  }

  /// In order. A pair that both its clusters list comes twice.
  std::vector<Pair> pairs_up_to(Rank last) {
    std::vector<Pair> pairs;
#pragma omp parallel
    {
      NeighbourUpdater updater(*forest_, *neighbours_);
      std::vector<Pair> found;
#pragma omp for schedule(dynamic, 4) nowait
      for (const Name cluster : round_) {
        for (const Neighbour& other : updater.up_to(cluster, last)) {
          found.push_back({other.rank(cluster), other.sum});
        }
      }
#pragma omp critical
      pairs.insert(pairs.end(), found.begin(), found.end());
    }
    std::ranges::sort(pairs, {}, &Pair::rank);
    return pairs;
  }

  /// Those that are the first of both their clusters.
  std::vector<Pair> reciprocal(const std::vector<Pair>& pairs) {
    std::vector<Pair> firsts;
    for (const Pair& pair : pairs) {
      if (!paired_[pair.rank.low] && !paired_[pair.rank.high]) {
        firsts.push_back(pair);
      }
      paired_[pair.rank.low] = paired_[pair.rank.high] = true;
    }
    for (const Pair& pair : pairs) {
      paired_[pair.rank.low] = paired_[pair.rank.high] = false;
    }
    return firsts;
  }

  void merge(const std::vector<Pair>& pairs) {
    for (const auto& [rank, sum] : pairs) {
      paired_[rank.low] = paired_[rank.high] = true;
      (*neighbours_)[rank.low].horizon = merged_horizon(*forest_, *neighbours_, rank);
      forest_->merge(rank.low, rank.high, sum);
    }
#pragma omp parallel if (pairs.size() > 1)
    {
      NeighbourUpdater updater(*forest_, *neighbours_);
#pragma omp for schedule(dynamic)
      for (const Pair& pair : pairs) {
        updater.merge_lists(pair.rank.low, pair.rank.high);
      }
    }
    for (const Name cluster : round_) {
      if (!paired_[cluster]) {
        enter_nearest(cluster);
      }
    }
    for (const Pair& pair : pairs) {
      paired_[pair.rank.low] = false;
      enter(pair.rank.low);
    }
  }

  Forest* forest_;
  std::vector<Neighbours>* neighbours_;
  double limit_;
  Queue nearest_;
  Queue horizons_;
  std::vector<Name> round_;
  std::vector<bool> paired_;
};

}  // namespace

double sweep(Forest& forest, std::vector<Neighbours>& neighbours, Index few) {
  return Sweep(forest, neighbours).run(few);
}

}  // namespace vqmorph::sparse
