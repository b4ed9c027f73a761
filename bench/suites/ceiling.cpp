#include <algorithm>

#include "bench/random_data.hpp"
#include "bench/suites/suite.hpp"
#include "kernels/timing.hpp"

namespace vqmorph::bench {
namespace {

double best_rate(Backend& backend, const Operation& operation, Index amount) {
  double best = 0;
  for (int trial = 0; trial < 20; ++trial) {
    best = std::max(best, 1e3 * static_cast<double>(amount) / time_ms(backend, operation, 3));
  }
  return best;
}

}  // namespace

Work measure_ceiling(Backend& backend) {
  Arena arena(backend);
  const Dtype type = backend.fastest_type();
  const bool cpu = backend.name() == "cpu";
  const Index side = cpu ? 512 : 4096;
  const ConvShape shape{8, 32, side, side, 1, 1};
  const Operation product = backend.plan(Convolve{
      shape, false, random_tensor(arena, shape.fine_count(), type),
      random_tensor(arena, shape.weight_count(), type), arena.tensor(shape.coarse_count(), type)});
  // Far larger than any cache.
  const Index count = Index{1} << 26;
  const Operation copy =
      backend.plan(Pointwise{arena.tensor(count, Dtype::kF32), arena.tensor(count, Dtype::kF32)});
  return {best_rate(backend, product, 2 * shape.coarse_count() * side),
          best_rate(backend, copy, 8 * count)};
}

}  // namespace vqmorph::bench
