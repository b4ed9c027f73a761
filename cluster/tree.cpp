#include "cluster/tree.hpp"

#include <algorithm>

namespace vqmorph {

Members Tree::members(Index node) const {
  return descend(node, [](Index) { return true; });
}

std::vector<Index> Tree::descend(Index node, const std::function<bool(Index)>& split) const {
  // With a stack of our own: identical codes make a tree as deep as it is wide.
  std::vector<Index> found;
  std::vector<Index> pending{node};
  while (!pending.empty()) {
    const Index next = pending.back();
    pending.pop_back();
    if (next >= galaxies() && split(next)) {
      pending.push_back(merge_at(next).right);
      pending.push_back(merge_at(next).left);
    } else {
      found.push_back(next);
    }
  }
  return found;
}

std::vector<Index> Tree::cut(Index count) const {
  return descend(root(), [&](Index node) { return node > root() - count + 1; });
}

Index Tree::most_persistent_count() const {
  const auto height_below = [&](Index count) {
    return count < galaxies() ? merges[galaxies() - 1 - count].height : 0;
  };
  Index best = 1;  // Stays so if all codes are the same.
  double widest = 0;
  for (Index count = 2; count <= std::min<Index>(galaxies(), 50); ++count) {
    if (const double span = height_below(count - 1) - height_below(count); span > widest) {
      widest = span;
      best = count;
    }
  }
  return best;
}

}  // namespace vqmorph
