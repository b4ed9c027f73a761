// One launch updates every parameter: it unscales the gradient, moves both moments and the weight,
// and writes the rounded copy that the next forward pass reads.
#include <cfloat>

#include "kernels/cuda/device.cuh"
#include "kernels/shared_math.hpp"

namespace vqmorph::cuda {
namespace {

constexpr int kPerThread = 4;

__global__ void find_overflow_kernel(Adam op) {
  const int i = thread_in_grid();
  if (i < op.gradients.size && !(fabsf(op.gradients.data[i]) <= FLT_MAX)) {
    op.state.data->overflow = 1;  // Every writer stores the same value.
  }
}

__global__ void adam_kernel(Adam op) {
  if (op.state.data->overflow != 0) {
    return;
  }
  const AdamRule rule(op);
  for (int j = 0; j < kPerThread; ++j) {
    const int i = (block_in_grid() * kPerThread + j) * kThreads + thread_in_block();
    if (i < op.weights.size) {
      float weight = op.weights.data[i];
      float mean = op.mean.data[i];
      float variance = op.variance.data[i];
      rule.apply(op.gradients.data[i], weight, mean, variance);
      op.weights.data[i] = weight;
      op.mean.data[i] = mean;
      op.variance.data[i] = variance;
      if (op.rounded.data != nullptr) {
        store(op.rounded, i, weight);
      }
    }
  }
}

}  // namespace

Operation plan(Context& context, const Adam& op) {
  Operation update =
      launcher(context, adam_kernel, blocks_for(op.weights.size, Index{kPerThread} * kThreads), op);
  if (!op.skip_overflow) {
    return update;
  }
  return chain({launcher(context, find_overflow_kernel, blocks_for(op.weights.size), op), update});
}

}  // namespace vqmorph::cuda
