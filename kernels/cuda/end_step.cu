#include "kernels/cuda/device.cuh"
#include "kernels/shared_math.hpp"

namespace vqmorph::cuda {
namespace {

__device__ float block_mean(const Mean& mean) {
  if (mean.sums.size == 0) {
    return 0;
  }
  float sum = 0;
  for (Index i = thread_in_block(); i < mean.sums.size; i += kThreads) {
    sum += mean.sums.data[i];
  }
  return block_sum(sum) / static_cast<float>(mean.count);
}

/// A single block.
__global__ void end_step_kernel(EndStep op) {
  __shared__ int counts[kMaxCodebook];
  StepRecord record;
  record.error = block_mean(op.error);
  record.latent_error = block_mean(op.latent_error);
  for (int i = 0; i < kMaxTerms; ++i) {
    record.terms[i] = block_mean(op.terms[i]);
  }
  if (op.codes.data != nullptr) {
    for (Index k = thread_in_block(); k < op.codebook; k += kThreads) {
      counts[k] = 0;
    }
    __syncthreads();
    for (Index i = thread_in_block(); i < op.codes.size; i += kThreads) {
      atomicAdd(&counts[op.codes.data[i]], 1);
    }
    __syncthreads();
    float entropy = 0;
    int used = 0;
    for (Index k = thread_in_block(); k < op.codebook; k += kThreads) {
      if (counts[k] > 0) {
        const float share = static_cast<float>(counts[k]) / static_cast<float>(op.codes.size);
        entropy -= share * logf(share);
        ++used;
      }
    }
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
