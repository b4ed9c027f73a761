#include "kernels/cuda/device.cuh"
#include "kernels/quantiser_math.hpp"

namespace vqmorph::cuda {
namespace {

/// One thread a latent.
__global__ void quantise_scalars_kernel(QuantiseScalars op) {
  if (thread_in_grid() < op.codes.size) {
    quantise_scalars(
        op, thread_in_grid(), [](Tensor from, Index i) { return load(from, i); },
        [](Tensor to, Index i, float value) { store(to, i, value); });
  }
}

}  // namespace

Operation plan(Context& context, const QuantiseScalars& op) {
  return launcher(context, quantise_scalars_kernel, blocks_for(op.codes.size), op);
}

}  // namespace vqmorph::cuda
