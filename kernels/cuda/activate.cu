#include "kernels/cuda/device.cuh"
#include "kernels/layer_math.hpp"

namespace vqmorph::cuda {
namespace {

__global__ void activate_kernel(Activate op) {
  const int first = 4 * thread_in_grid();
  if (first >= op.input.size) {
    return;
  }
  const Activation activation(op.kind);
  const bool backward = op.gradient.data != nullptr;
  Quad<float> values = load_quad(op.input, first);
  const Quad<float> gradient = backward ? load_quad(op.gradient, first) : values;
  for (int j = 0; j < 4; ++j) {
    values.at[j] =
        backward ? gradient.at[j] * activation.slope(values.at[j]) : activation.value(values.at[j]);
  }
  store_quad(op.output, first, values);
}

}  // namespace

Operation plan(Context& context, const Activate& op) {
  return launcher(context, activate_kernel, blocks_for(op.input.size, Index{4} * kThreads), op);
}

}  // namespace vqmorph::cuda
