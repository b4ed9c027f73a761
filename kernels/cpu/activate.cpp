#include <algorithm>
#include <array>

#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/plans.hpp"
#include "kernels/layer_math.hpp"

namespace vqmorph::cpu {
namespace {

VQ_VECTORISED void activate_run(const Activate& op, Index first, Index count) {
  const Activation activation(op.kind);
  std::array<float, kRun> values;
  load(op.input, first, count, values.data());
  if (op.gradient) {
    std::array<float, kRun> buffer;
    const float* gradient = floats_of(op.gradient, first, count, buffer.data());
#pragma omp simd
    for (Index i = 0; i < count; ++i) {
      values[i] = gradient[i] * activation.slope(values[i]);
    }
  } else {
#pragma omp simd
    for (Index i = 0; i < count; ++i) {
      values[i] = activation.value(values[i]);
    }
  }
  store(values.data(), count, op.output, first);
}

}  // namespace

Operation plan(const Activate& op) {
  return [op] {
#pragma omp parallel for if (worth_threads(4 * op.input.size))
    for (Index first = 0; first < op.input.size; first += kRun) {
      activate_run(op, first, std::min(kRun, op.input.size - first));
    }
  };
}

}  // namespace vqmorph::cpu
