#include <algorithm>

#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/plans.hpp"

namespace vqmorph::cpu {
namespace {

VQ_VECTORISED void pool_image(const RingPool& op, Index image) {
  const Index channels = op.channels;
  const Index sources = op.weights.size / op.targets;
  float* result = thread_scratch((sources + 2) * channels);
  float* gate_buffer = result + channels;
  const float* input =
      floats_of(op.input, image * sources * channels, sources * channels, gate_buffer + channels);
  for (Index target = 0; target < op.targets; ++target) {
    std::fill_n(result, channels, 0.F);
    for (Index source = 0; source < sources; ++source) {
      if (const float weight = op.weights.data[target * sources + source]; weight != 0) {
#pragma omp simd
        for (Index c = 0; c < channels; ++c) {
          result[c] += weight * input[source * channels + c];
        }
      }
    }
    const Index first = (image * op.targets + target) * channels;
    if (op.gate) {
      const float* gate = floats_of(op.gate, first, channels, gate_buffer);
#pragma omp simd
      for (Index c = 0; c < channels; ++c) {
        result[c] = gate[c] > 0 ? result[c] : 0;
      }
    }
    store(result, channels, op.output, first);
  }
}

}  // namespace

Operation plan(const RingPool& op) {
  return [op] {
#pragma omp parallel for if (worth_threads(op.input.size * op.targets))
    for (Index image = 0; image < op.output.size / (op.targets * op.channels); ++image) {
      pool_image(op, image);
    }
  };
}

}  // namespace vqmorph::cpu
