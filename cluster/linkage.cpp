// The nearest-neighbour chain: follow nearest neighbours until two clusters are each other's, and
// merge them. No merge by these four rules brings a cluster nearer to a third, so the rest of the
// chain stays valid and the whole tree takes O(n^2).
#include "cluster/linkage.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "cluster/distance_matrix.hpp"

namespace vqmorph {
namespace {

/// Clusters are named by a member's row.
struct Join {
  Index kept;
  Index absorbed;
  double distance;
};

class Agglomeration {
 public:
  Agglomeration(Backend& backend, const CodeMatrix& codes, Linkage method)
      : method_(method),
        distance_(backend, codes, method == Linkage::kWard),
        active_(codes.rows()),
        size_(codes.rows(), 1) {
    std::iota(active_.begin(), active_.end(), 0);
  }

  std::vector<Join> run() {
    std::vector<Join> joins;
    std::vector<Index> chain;
    while (active_.size() > 1) {
      if (chain.empty()) {
        chain.push_back(active_.front());
      }
      const Index tip = chain.back();
      const Index previous = chain.size() > 1 ? chain[chain.size() - 2] : -1;
      const Index next = nearest(tip, previous);
      if (next == previous) {
        chain.resize(chain.size() - 2);
        joins.push_back(merge(std::min(tip, next), std::max(tip, next)));
      } else {
        chain.push_back(next);
      }
    }
    return joins;
  }

 private:
  /// A tie goes to `previous`, or the chain could run in a circle.
  Index nearest(Index cluster, Index previous) {
    Index best = previous;
    double least = previous < 0 ? std::numeric_limits<double>::max() : distance_(cluster, previous);
    for (const Index other : active_) {
      if (other != cluster && distance_(cluster, other) < least) {
        least = distance_(cluster, other);
        best = other;
      }
    }
    return best;
  }

  /// The Lance-Williams update; Ward's is of squared distances.
  [[nodiscard]] double combine(double to_a, double to_b, double between, double a, double b,
                               double other) const {
    switch (method_) {
      case Linkage::kWard:
        return ((a + other) * to_a + (b + other) * to_b - other * between) / (a + b + other);
      case Linkage::kAverage:
        return (a * to_a + b * to_b) / (a + b);
      case Linkage::kComplete:
        return std::max(to_a, to_b);
      default:
        return std::min(to_a, to_b);
    }
  }

  Join merge(Index a, Index b) {
    const double between = distance_(a, b);
    active_.erase(std::ranges::lower_bound(active_, b));
    for (const Index other : active_) {
      if (other != a) {
        double& to_a = distance_(a, other);
        const double to_b = distance_(b, other);
        // Rounding must not bring the merged cluster nearer than both its parts were.
        to_a = std::max(combine(to_a, to_b, between, size_[a], size_[b], size_[other]),
                        std::min(to_a, to_b));
      }
    }
    size_[a] += size_[b];
    return {a, b, between};
  }

  Linkage method_;
  DistanceMatrix distance_;
  std::vector<Index> active_;
  std::vector<double> size_;
};

}  // namespace

Tree link(Backend& backend, const CodeMatrix& codes, Linkage method) {
  std::vector<Join> joins = Agglomeration(backend, codes, method).run();
  // A join is never lower than those that made its parts, so a stable sort keeps it after them.
  std::ranges::stable_sort(joins, {}, &Join::distance);

  const Index n = codes.rows();
  std::vector<Index> node(n);
  std::iota(node.begin(), node.end(), 0);
  std::vector<Index> size(n, 1);
  Tree tree;
  for (const auto& [kept, absorbed, distance] : joins) {
    size[kept] += size[absorbed];
    const double mismatches = method == Linkage::kWard ? std::sqrt(distance) : distance;
    tree.merges.push_back({std::min(node[kept], node[absorbed]),
                           std::max(node[kept], node[absorbed]),
                           mismatches / static_cast<double>(codes.positions), size[kept]});
    node[kept] = n + std::ssize(tree.merges) - 1;
  }
  return tree;
}

}  // namespace vqmorph
