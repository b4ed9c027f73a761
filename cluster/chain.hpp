// The nearest-neighbour chain: follow nearest neighbours until two clusters are each other's, and
// merge them. No merge brings a cluster nearer to a third than both its parts were, so the rest of
// the chain stays valid and the whole tree takes O(n^2).
#pragma once

#include <algorithm>
#include <limits>
#include <numeric>
#include <vector>

#include "base/index.hpp"

namespace vqmorph {

/// Merges `count` clusters into one. Of equally near neighbours the lowest is taken.
/// height(a, b, least) need only be exact if it is under `least`.
/// merge(kept, absorbed, others) has kept < absorbed, and `others` are the rest that remain.
void merge_by_chain(Index count, auto height, auto merge) {
  std::vector<Index> active(count);
  std::iota(active.begin(), active.end(), 0);
  std::vector<Index> chain;
  while (active.size() > 1) {
    if (chain.empty()) {
      chain.push_back(active.front());
    }
    const Index tip = chain.back();
    Index nearest = 0;
    double least = std::numeric_limits<double>::infinity();
    for (const Index other : active) {
      if (const double found = other == tip ? least : height(tip, other, least); found < least) {
        least = found;
        nearest = other;
      }
    }
    // If it is further back than the one before, all the links from there on are equally high.
    const auto earlier = std::ranges::find(chain, nearest);
    if (earlier == chain.end()) {
      chain.push_back(nearest);
      continue;
    }
    chain.erase(earlier, chain.end());
    const auto [kept, absorbed] = std::minmax(tip, nearest);
    active.erase(std::ranges::lower_bound(active, absorbed));
    const auto place = active.erase(std::ranges::lower_bound(active, kept));
    merge(kept, absorbed, active);
    active.insert(place, kept);
  }
}

}  // namespace vqmorph
