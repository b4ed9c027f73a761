#include "kernels/cuda/device.cuh"

namespace vqmorph::cuda {
namespace {

__global__ void concatenate_kernel(Concatenate op) {
  const int i = thread_in_grid();
  const auto channels = static_cast<int>(op.first_channels + op.second_channels);
  const bool first = i % channels < op.first_channels;
  const Tensor part = first ? op.first : op.second;
  if (i >= op.both.size || part.data == nullptr) {
    return;
  }
  const Index own = first ? i / channels * op.first_channels + i % channels
                          : i / channels * op.second_channels + i % channels - op.first_channels;
  if (op.split) {
    store(part, own, load(op.both, i));
  } else {
    store(op.both, i, load(part, own));
  }
}

}  // namespace

Operation plan(Context& context, const Concatenate& op) {
  return launcher(context, concatenate_kernel, blocks_for(op.both.size), op);
}

}  // namespace vqmorph::cuda
