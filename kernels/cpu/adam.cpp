#include <algorithm>
#include <cmath>

#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/plans.hpp"
#include "kernels/shared_math.hpp"

namespace vqmorph::cpu {
namespace {

VQ_VECTORISED void update(const Adam& op, AdamRule rule, Index first, Index count) {
  const float* gradients = op.gradients.data + first;
  float* weights = op.weights.data + first;
  float* mean = op.mean.data + first;
  float* variance = op.variance.data + first;
#pragma omp simd
  for (Index i = 0; i < count; ++i) {
    rule.apply(gradients[i], weights[i], mean[i], variance[i]);
  }
  if (op.rounded) {
    store(weights, count, op.rounded, first);
  }
}

}  // namespace

Operation plan(const Adam& op) {
  return [op] {
    if (op.skip_overflow && !std::all_of(op.gradients.data, op.gradients.data + op.gradients.size,
                                         [](float value) { return std::isfinite(value); })) {
      op.state.data->overflow = 1;
      return;
    }
    const AdamRule rule(op);
#pragma omp parallel for if (worth_threads(2 * op.weights.size))
    for (Index first = 0; first < op.weights.size; first += kRun) {
      update(op, rule, first, std::min(kRun, op.weights.size - first));
    }
  };
}

}  // namespace vqmorph::cpu
