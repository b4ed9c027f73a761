#include "kernels/cuda/device.cuh"
#include "kernels/shared_math.hpp"

namespace vqmorph::cuda {
namespace {

/// One block an image.
__global__ void pixel_loss_kernel(PixelLoss op) {
  const Index pixels = op.target.size / op.errors.size;
  const Index first = block_in_grid() * pixels;
  const float factor = op.weight * op.state.data->loss_scale;
  float errors = 0;
  float losses = 0;
  for (Index i = first + thread_in_block(); i < first + pixels; i += kThreads) {
    const PixelTerm term = pixel_term(op.kind, load(op.output, i), op.target.data[i]);
    errors += term.difference * term.difference;
    losses += term.loss;
    store(op.gradient, i, factor * term.slope);
  }
  errors = block_sum(errors);
  losses = block_sum(losses);
  if (thread_in_block() == 0) {
    op.errors.data[block_in_grid()] = errors;
    op.losses.data[block_in_grid()] = losses;
  }
}

}  // namespace

Operation plan(Context& context, const PixelLoss& op) {
  return launcher(context, pixel_loss_kernel, blocks_for(op.errors.size, 1), op);
}

}  // namespace vqmorph::cuda
