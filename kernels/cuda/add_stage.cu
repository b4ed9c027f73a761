#include "kernels/cuda/device.cuh"

namespace vqmorph::cuda {
namespace {

__global__ void add_stage_kernel(AddStage op) {
  const int i = thread_in_grid();
  if (i < op.latents.size) {
    const float quantised = load(op.quantised, i);
    store(op.residual, i, load(op.latents, i) - quantised);
    store(op.sum, i, quantised + (op.earlier.data != nullptr ? load(op.earlier, i) : 0));
  }
  if (i < op.codes.size) {
    op.all_codes.data[i * (op.all_codes.size / op.codes.size) + op.stage] = op.codes.data[i];
  }
}

}  // namespace

Operation plan(Context& context, const AddStage& op) {
  return launcher(context, add_stage_kernel, blocks_for(op.latents.size), op);
}

}  // namespace vqmorph::cuda
