#include <algorithm>
#include <utility>
#include <vector>

#include "base/waiting.hpp"
#include "kernels/cpu/plans.hpp"
#include "kernels/shared_math.hpp"

namespace vqmorph::cpu {

Operation plan(const Shuffle& op) {
  return [op] {
    const Index count = op.rows.size;
#pragma omp parallel for
    for (Index first = 0; first < op.order.size; first += count) {
      std::vector<std::pair<std::uint64_t, Index>> keyed(count);
      for (Index i = 0; i < count; ++i) {
        keyed[i] = {shuffle_key(op.seed, first + i, count), i};
      }
      std::ranges::sort(keyed);
      for (Index i = 0; i < count; ++i) {
        op.order.data[first + i] = op.rows.data[keyed[i].second];
      }
    }
  };
}

Operation plan(const Gather& op) {
  return [op] {
    const Index batch = op.batch.size / op.pixels;
#pragma omp parallel for if (worth_threads(op.batch.size))
    for (Index i = 0; i < batch; ++i) {
      const Index row = op.order.data[(op.state.data->step * batch + i) / op.copies];
      std::copy_n(op.images.data + row * op.pixels, op.pixels, op.batch.data + i * op.pixels);
    }
  };
}

}  // namespace vqmorph::cpu
