#include "cluster/matrix_link.hpp"

#include "cluster/chain.hpp"
#include "cluster/distance_matrix.hpp"

namespace vqmorph {

std::vector<Join> link_by_matrix(Backend& backend, const CodeMatrix& codes, bool complete,
                                 const LinkObserver& observe) {
  const Index n = codes.rows();
  Triangle<std::uint8_t> distance = distance_matrix(backend, codes);
  std::vector<Join> joins;
  merge_by_chain(
      n, [&](Index a, Index b, double /*least*/) -> double { return distance(a, b); },
      [&](Index kept, Index absorbed, const std::vector<Index>& others) {
        joins.push_back({kept, absorbed, static_cast<double>(distance(kept, absorbed))});
        for (const Index other : others) {
          const auto [low, high] = std::minmax(distance(kept, other), distance(absorbed, other));
          distance(kept, other) = complete ? high : low;
        }
        const Index left = std::ssize(others) + 1;
        observe({1, left, (n * n - left * left) / 2, n * n / 2});
      });
  return joins;
}

}  // namespace vqmorph
