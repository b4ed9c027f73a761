// A sweep goes in rounds. A round looks at all the pairs up to some rank, and merges the reciprocal
// nearest neighbours among them. No merge brings a cluster nearer to a third than both its parts
// were, so these are merges of the tree in whatever order, and threads can share their lists.
#include "cluster/sparse/sweep.hpp"

#include <omp.h>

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
        updaters_(omp_get_max_threads(), {forest, neighbours}),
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
      count = std::min(kMostInRound, 4 * std::ssize(pairs) + 2);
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

  /// Calls update(an updater, i) for each i. A few are left to one thread, whose updater can share
  /// a long list. It could not do so cheaply from inside a parallel region, even one of one thread.
  void for_each_update(Index count, const auto& update) {
    constexpr Index kWorthSharing = 8;
    if (count < kWorthSharing) {
      for (Index i = 0; i < count; ++i) {
        update(updaters_.front(), i);
      }
      return;
    }
#pragma omp parallel for schedule(dynamic, 1 + count / 256)
    for (Index i = 0; i < count; ++i) {
      update(updaters_[omp_get_thread_num()], i);
    }
  }

  /// In order. A pair that both its clusters list comes twice.
  std::vector<Pair> pairs_up_to(Rank last) {
    std::vector<std::span<const Neighbour>> lowest(round_.size());
    for_each_update(std::ssize(round_), [&](NeighbourUpdater& updater, Index i) {
      lowest[i] = updater.up_to(round_[i], last);
    });
    std::vector<Pair> pairs;
    for (std::size_t i = 0; i < round_.size(); ++i) {
      for (const Neighbour& other : lowest[i]) {
        pairs.push_back({other.rank(round_[i]), other.sum});
      }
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
    for_each_update(std::ssize(pairs), [&](NeighbourUpdater& updater, Index i) {
      updater.merge_lists(pairs[i].rank.low, pairs[i].rank.high);
    });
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
  std::vector<NeighbourUpdater> updaters_;  ///< For each thread.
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
