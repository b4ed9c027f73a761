#include "cluster/sparse/finish.hpp"

#include <cmath>

#include "cluster/chain.hpp"
#include "cluster/triangle.hpp"
#include "kernels/shared_math.hpp"

namespace vqmorph::sparse {

void finish(Backend& backend, Forest& forest, const PassObserver& observe) {
  const std::vector<Name> names = forest.names();
  const Index count = std::ssize(names);
  Triangle<std::int64_t> sums(count);
  const auto store = [&](const PairFinder::Tile& /*tile*/, std::span<const ClosePair> pairs) {
    for (const ClosePair& pair : pairs) {
      sums(pair.row, pair.column) = pair.sum;
    }
  };
  PairFinder(backend, forest, names, 0).run(std::vector(count, INFINITY), count, store, observe);

  std::vector<float> sizes(count);
  std::vector<float> spreads(count);
  const auto describe = [&](Index cluster) {
    sizes[cluster] = static_cast<float>(forest.size(names[cluster]));
    spreads[cluster] = forest.spread(names[cluster]);
  };
  for (Index cluster = 0; cluster < count; ++cluster) {
    describe(cluster);
  }
  // Past the diagonal, each of a cluster's sums is in another row.
  const auto prefetch = [&](Index a, Index b) {
    constexpr Index kAhead = 24;
    if (b + kAhead > a && b + kAhead < count) {
      __builtin_prefetch(&sums(a, b + kAhead));
    }
  };
  merge_by_chain(
      count,
      [&](Index a, Index b, double least) {
        prefetch(a, b);
        const std::int64_t sum = sums(a, b);
        return within_reach(forest.ward(), static_cast<float>(sum), sizes[a], sizes[b],
                            spreads[a] + spreads[b], static_cast<float>(least))
                   ? forest.height(names[a], names[b], sum)
                   : least;
      },
      [&](Index kept, Index absorbed, const std::vector<Index>& others) {
        forest.merge(names[kept], names[absorbed], sums(kept, absorbed));
        describe(kept);
        for (const Index other : others) {
          prefetch(kept, other);
          prefetch(absorbed, other);
          sums(kept, other) += sums(absorbed, other);
        }
      });
}

}  // namespace vqmorph::sparse
