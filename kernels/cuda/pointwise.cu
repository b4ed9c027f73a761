#include "kernels/cuda/epilogue.cuh"

namespace vqmorph::cuda {
namespace {

__global__ void pointwise_kernel(Pointwise op) {
  const int first = 4 * thread_in_grid();
  if (first < op.output.size) {
    write_with_epilogue(op.epilogue, op.output, first, op.output.size, load_quad(op.input, first));
  }
}

}  // namespace

Operation plan(Context& context, const Pointwise& op) {
  return launcher(context, pointwise_kernel, blocks_for(op.output.size, Index{4} * kThreads), op);
}

}  // namespace vqmorph::cuda
