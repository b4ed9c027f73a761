#include <algorithm>

#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/plans.hpp"

namespace vqmorph::cpu {
namespace {

/// A fixed number of partial sums, so that the result does not depend on the threads.
constexpr Index kParts = 16;

/// Adds up the runs in [first, last) element by element. A run holds whole rows, which keeps the
/// vectors full even for one channel.
VQ_VECTORISED void sum_runs(Tensor values, Index first, Index last, Index run,
                            float* __restrict sums) {
  float* __restrict part = thread_scratch(run);
  std::fill_n(sums, run, 0.F);
  for (; first < last; first += run) {
    const Index count = std::min(run, last - first);
    load(values, first, count, part);
    for (Index i = 0; i < count; ++i) {
      sums[i] += part[i];
    }
  }
}

}  // namespace

Operation plan(const BiasGradient& op) {
  const Index channels = op.gradient.size;
  const Index run = round_up(kRun / 4, channels);
  const Index share = round_up(ceil_div(op.values.size, kParts), run);
  return [op, channels, run, share, sums = std::vector<float>(kParts * run)]() mutable {
#pragma omp parallel for if (worth_threads(op.values.size))
    for (Index part = 0; part < kParts; ++part) {
      sum_runs(op.values, part * share, std::min((part + 1) * share, op.values.size), run,
               &sums[part * run]);
    }
    std::fill_n(op.gradient.data, channels, 0.F);
    for (Index first = 0; first < kParts * run; first += channels) {
      for (Index c = 0; c < channels; ++c) {
        op.gradient.data[c] += sums[first + c];
      }
    }
  };
}

}  // namespace vqmorph::cpu
