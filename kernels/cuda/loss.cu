#include "kernels/cuda/device.cuh"
#include "kernels/shared_math.hpp"

namespace vqmorph::cuda {
namespace {

/// One block an image.
__global__ void pixel_loss_kernel(PixelLoss op) {
  const Index pixels = op.target.size / op.errors.size;
  const Index first = block_in_grid() * pixels;
  const bool logits = op.entropies.data != nullptr;
  const float factor = (logits ? 1.F : 2.F) * op.weight * op.state.data->loss_scale;
  float sum = 0;
  float entropy = 0;
  for (Index i = first + thread_in_block(); i < first + pixels; i += kThreads) {
    float value = load(op.output, i);
    if (logits) {
      entropy += cross_entropy(value, op.target.data[i]);
      value = sigmoid(value);
    }
    const float difference = value - op.target.data[i];
    sum += difference * difference;
    store(op.gradient, i, factor * difference);
  }
  sum = block_sum(sum);
  entropy = block_sum(entropy);
  if (thread_in_block() == 0) {
    op.errors.data[block_in_grid()] = sum;
    if (logits) {
      op.entropies.data[block_in_grid()] = entropy;
    }
  }
}

}  // namespace

Operation plan(Context& context, const PixelLoss& op) {
  return launcher(context, pixel_loss_kernel, blocks_for(op.errors.size, 1), op);
}

}  // namespace vqmorph::cuda
