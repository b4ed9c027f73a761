#include "kernels/cuda/device.cuh"

namespace vqmorph::cuda {
namespace {

/// One block a column. The reads are strided, but a batch of latents fits the cache many times.
__global__ void centre_kernel(Centre op) {
  const Index rows = op.input.size / op.length;
  float sum = 0;
  for (Index row = thread_in_block(); row < rows; row += kThreads) {
    sum += load(op.input, row * op.length + block_in_grid());
  }
  const float mean = block_sum(sum) / static_cast<float>(rows);
  for (Index row = thread_in_block(); row < rows; row += kThreads) {
    const Index i = row * op.length + block_in_grid();
    store(op.output, i, load(op.input, i) - mean);
  }
}

/// One block a row.
__global__ void normalise_kernel(Normalise op) {
  const Index first = block_in_grid() * op.length;
  const bool backward = op.gradient.data != nullptr;
  float squares = 0;
  float products = 0;
  for (Index i = first + thread_in_block(); i < first + op.length; i += kThreads) {
    const float value = load(op.input, i);
    squares += value * value;
    products += backward ? value * load(op.gradient, i) : 0;
  }
  const auto length = static_cast<float>(op.length);
  const float scale = 1 / sqrtf(block_sum(squares) / length + op.epsilon);
  const float along = scale * block_sum(products) / length;
  for (Index i = first + thread_in_block(); i < first + op.length; i += kThreads) {
    const float value = scale * load(op.input, i);
    store(op.output, i,
          op.gain * (backward ? scale * (load(op.gradient, i) - along * value) : value));
  }
}

}  // namespace

Operation plan(Context& context, const Centre& op) {
  return launcher(context, centre_kernel, blocks_for(op.length, 1), op);
}

Operation plan(Context& context, const Normalise& op) {
  return launcher(context, normalise_kernel, blocks_for(op.input.size, op.length), op);
}

}  // namespace vqmorph::cuda
