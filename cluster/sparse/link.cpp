// Passes alternate with sweeps. A pass lists near neighbours and sets a horizon beyond them. A
// sweep merges the lowest listed pair for as long as it is below every horizon, which proves that
// no unlisted pair is lower. Then the clusters with the lowest horizons get another pass. Once the
// clusters are few, a matrix of them takes no more memory than the lists did, and finishes the
// tree.
#include "cluster/sparse/link.hpp"

#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>

#include "base/error.hpp"
#include "base/memory.hpp"
#include "cluster/sparse/finish.hpp"
#include "cluster/sparse/scan.hpp"

namespace vqmorph::sparse {
namespace {

/// A pass costs n^2 and a sweep n x neighbours, so longer lists pay only as n grows.
Index neighbours_for(Index galaxies) {
  return std::clamp<Index>(std::lround(std::sqrt(galaxies) / 14), 8, 48);
}

/// Identical codes are at height 0, and any number of them would fill each other's lists.
void merge_identical(Forest& forest) {
  std::vector<Name> names(forest.galaxies());
  std::iota(names.begin(), names.end(), 0);
  const auto code = [&](Name name) { return forest.members(name, 0, 1); };
  std::ranges::stable_sort(names, [&](Name a, Name b) {
    return std::ranges::lexicographical_compare(code(a), code(b));
  });
  Name first = names.front();
  for (const Name name : std::span(names).subspan(1)) {
    if (std::ranges::equal(code(first), code(name))) {
      forest.merge(first, name, 0);
    } else {
      first = name;
    }
  }
}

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

/// Stops at `few` clusters or at the lowest horizon, whose height it returns.
double sweep(Forest& forest, std::vector<Neighbours>& neighbours, Index few) {
  NeighbourUpdater updater(forest, neighbours);
  Queue pairs(forest);
  Queue horizons(forest);
  // A sweep seldom goes far past the lowest horizon, so the queues hold nothing beyond that.
  const std::vector<Name> names = forest.names();
  const auto horizon_of = [&](Name cluster) { return neighbours[cluster].horizon.height; };
  const double limit = 1.35 * horizon_of(std::ranges::min(names, {}, horizon_of));
  const auto enter = [&](Name cluster, Rank lowest) {
    if (horizon_of(cluster) <= limit) {
      horizons.push(neighbours[cluster].horizon, cluster);
    }
    if (lowest.height <= limit) {
      pairs.push(lowest, cluster);
    }
  };
  const auto lowest_horizon = [&] {
    return horizons.top() != nullptr ? horizons.top()->rank : Rank{limit, INT32_MAX};
  };
  // A neighbour that has changed is no nearer than it was, so this needs no update.
  const auto lowest_of = [&](Name cluster) {
    const std::vector<Neighbour>& list = neighbours[cluster].list;
    const auto nearest = std::ranges::min_element(list, std::less());
    const Rank rank =
        nearest == list.end() ? kLastRank : Rank::of(nearest->height, cluster, nearest->name);
    neighbours[cluster].nearest = rank.height;
    return rank;
  };
  std::vector<Rank> lowest(names.size());
#pragma omp parallel for schedule(dynamic, 256)
  for (std::size_t i = 0; i < names.size(); ++i) {
    lowest[i] = neighbours[names[i]].nearest > limit ? kLastRank : lowest_of(names[i]);
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    enter(names[i], lowest[i]);
  }
  while (forest.clusters() > few && pairs.top() != nullptr &&
         pairs.top()->rank <= lowest_horizon()) {
    const Queue::Entry entry = *pairs.top();
    pairs.pop();
    const Neighbour* nearest = updater.nearest(entry.cluster);
    if (nearest == nullptr) {
      continue;
    }
    if (const Rank rank = Rank::of(nearest->height, entry.cluster, nearest->name);
        rank != entry.rank) {
      pairs.push(rank, entry.cluster);
    } else {
      updater.merge(entry.cluster, *nearest);
      enter(rank.low, lowest_of(rank.low));
    }
  }
  return lowest_horizon().height;
}

}  // namespace

void require_room(Index galaxies) {
  if (galaxies > kMaxGalaxies) {
    fail(
        "{} galaxies are over the limit of {} for a tree; cluster a sample, and put the rest in "
        "its classes with assign",
        galaxies, kMaxGalaxies);
  }
  const Index bytes_each = 600 + 2 * neighbours_for(galaxies) * Index{sizeof(Neighbour)};
  require_memory(static_cast<double>(galaxies * bytes_each),
                 fmt::format("a tree of {} galaxies (assign can extend a sample's)", galaxies));
}

std::vector<Join> link(Backend& backend, const CodeMatrix& codes, bool ward,
                       const LinkObserver& observe, Index neighbours) {
  Forest forest(codes, ward);
  merge_identical(forest);
  const Index each = neighbours > 0 ? neighbours : neighbours_for(forest.galaxies());
  const auto few = static_cast<Index>(1.8 * std::sqrt(each * forest.galaxies()));
  Index pass = 1;
  const auto report = [&](Index done, Index pairs) {
    observe({pass, forest.clusters(), done, pairs});
  };
  std::vector<Neighbours> lists(forest.galaxies());
  for (double height = 0; forest.clusters() > few; ++pass) {
    // Horizons a little further on would soon stop the sweep too.
    constexpr double kLookAhead = 1.2;
    scan(backend, forest, lists, kLookAhead * height, each, report);
    height = sweep(forest, lists, few);
  }
  lists = std::vector<Neighbours>();
#ifdef __GLIBC__
  malloc_trim(0);  // Or the lists' memory would stay with the process, beside the matrix.
#endif
  finish(backend, forest, report);
  return forest.joins();
}

}  // namespace vqmorph::sparse
