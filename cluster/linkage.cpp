#include "cluster/linkage.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "cluster/distance_matrix.hpp"
#include "cluster/matrix_link.hpp"
#include "cluster/sparse/link.hpp"

namespace vqmorph {
namespace {

bool needs_matrix(Linkage method) {
  return method == Linkage::kSingle || method == Linkage::kComplete;
}

/// Lowest first, and equal ones by their names, but never before those that made their parts.
void sort_joins(std::vector<Join>& joins) {
  using Key = std::tuple<double, Index, Index>;
  std::vector<Key> latest(joins.size() + 1);
  std::vector<std::pair<Key, Join>> keyed;
  keyed.reserve(joins.size());
  for (Join join : joins) {
    const Key key = std::max(
        {Key(join.height, join.kept, join.absorbed), latest[join.kept], latest[join.absorbed]});
    latest[join.kept] = key;
    join.height = std::get<0>(key);
    keyed.emplace_back(key, join);
  }
  std::ranges::stable_sort(keyed, {}, &std::pair<Key, Join>::first);
  std::ranges::transform(keyed, joins.begin(), &std::pair<Key, Join>::second);
}

}  // namespace

void require_room_to_link(Index galaxies, Linkage method) {
  if (needs_matrix(method)) {
    require_room_for_matrix(galaxies);
  } else {
    sparse::require_room(galaxies);
  }
}

Tree link(Backend& backend, const CodeMatrix& codes, Linkage method, const LinkOptions& options) {
  const Index n = codes.rows();
  require_room_to_link(n, method);
  std::vector<Join> joins =
      needs_matrix(method)
          ? link_by_matrix(backend, codes, method == Linkage::kComplete, options.observe)
          : sparse::link(backend, codes, method == Linkage::kWard, options.observe,
                         options.neighbours);
  sort_joins(joins);

  std::vector<Index> node(n);
  std::iota(node.begin(), node.end(), 0);
  std::vector<Index> size(n, 1);
  Tree tree;
  for (const auto& [kept, absorbed, height] : joins) {
    size[kept] += size[absorbed];
    const double mismatches = method == Linkage::kWard ? std::sqrt(height) : height;
    tree.merges.push_back({std::min(node[kept], node[absorbed]),
                           std::max(node[kept], node[absorbed]),
                           mismatches / static_cast<double>(codes.positions), size[kept]});
    node[kept] = n + std::ssize(tree.merges) - 1;
  }
  return tree;
}

}  // namespace vqmorph
