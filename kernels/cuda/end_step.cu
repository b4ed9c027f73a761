#include "kernels/cuda/device.cuh"
#include "kernels/shared_math.hpp"

namespace vqmorph::cuda {
namespace {

__device__ float block_mean(View<const float> sums, Index count) {
  float sum = 0;
  for (Index i = thread_in_block(); i < sums.size; i += kThreads) {
    sum += sums.data[i];
  }
  return block_sum(sum) / static_cast<float>(count);
}

/// A single block.
__global__ void end_step_kernel(EndStep op) {
  StepRecord record;
  record.error = block_mean(op.image_errors, op.pixels);
  record.cross_entropy = block_mean(op.entropies, op.pixels);
  if (op.pair_losses.data != nullptr) {
    record.pair_loss = block_mean(op.pair_losses, op.pair_losses.size);
  }
  if (op.counts.data != nullptr) {
    const Index rows = op.latent_errors.size;
    float entropy = 0;
    int used = 0;
    for (Index k = thread_in_block(); k < op.counts.size; k += kThreads) {
      if (op.counts.data[k] > 0) {
        const float share = static_cast<float>(op.counts.data[k]) / static_cast<float>(rows);
        entropy -= share * logf(share);
        ++used;
      }
    }
    record.latent_error = block_mean(op.latent_errors, rows * op.dim);
    record.perplexity = expf(block_sum(entropy));
    record.codes_used = block_sum(used);
    record.silhouette = op.silhouette.data != nullptr ? *op.silhouette.data : NAN;
  }
  if (thread_in_block() == 0) {
    op.history.data[op.state.data->step] = record;
    advance_state(*op.state.data, op.scale_loss);
  }
}

}  // namespace

Operation plan(Context& context, const EndStep& op) {
  return launcher(context, end_step_kernel, 1, op);
}

}  // namespace vqmorph::cuda
