#include "kernels/cuda/device.cuh"

namespace vqmorph::cuda {
namespace {

/// One block an image.
__global__ void squared_error_kernel(SquaredError op) {
  const Index pixels = op.target.size / op.errors.size;
  const Index first = block_in_grid() * pixels;
  const float factor = 2 * op.weight * op.state.data->loss_scale;
  float sum = 0;
  for (Index i = first + thread_in_block(); i < first + pixels; i += kThreads) {
    const float difference = load(op.output, i) - op.target.data[i];
    sum += difference * difference;
    store(op.gradient, i, factor * difference);
  }
  sum = block_sum(sum);
  if (thread_in_block() == 0) {
    op.errors.data[block_in_grid()] = sum;
  }
}

}  // namespace

Operation plan(Context& context, const SquaredError& op) {
  return launcher(context, squared_error_kernel, blocks_for(op.errors.size, 1), op);
}

}  // namespace vqmorph::cuda
