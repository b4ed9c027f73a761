#include "kernels/cuda/device.cuh"

namespace vqmorph::cuda {
namespace {

/// The grid is pixels by images.
__global__ void gather_kernel(Gather op) {
  const int pixel = thread_in_grid();
  if (pixel < op.pixels) {
    const Index row =
        op.order.data[(Index{op.state.data->step} * gridDim.y + blockIdx.y) / op.copies];
    op.batch.data[blockIdx.y * op.pixels + pixel] = op.images.data[row * op.pixels + pixel];
  }
}

}  // namespace

Operation plan(Context& context, const Gather& op) {
  return launcher(context, gather_kernel,
                  dim3(blocks_for(op.pixels), blocks_for(op.batch.size, op.pixels)), op);
}

}  // namespace vqmorph::cuda
