// Column sums in two stages, since float atomics would add in a different order each time.
#include <algorithm>

#include "kernels/cuda/device.cuh"

namespace vqmorph::cuda {
namespace {

/// The number of partial sums is a multiple of the channels, so a thread stays in one channel while
/// its warp reads neighbouring addresses.
__global__ void partial_sums_kernel(Tensor values, View<float> partial) {
  const int slot = thread_in_grid();
  if (slot >= partial.size) {
    return;
  }
  partial.data[slot] = with_pointer(values, [=](auto* data) {
    float sum = 0;
    for (Index i = slot; i < values.size; i += partial.size) {
      sum += static_cast<float>(data[i]);
    }
    return sum;
  });
}

/// One block a channel.
__global__ void channel_sums_kernel(View<float> partial, View<float> gradient) {
  float sum = 0;
  for (Index i = block_in_grid() + thread_in_block() * gradient.size; i < partial.size;
       i += kThreads * gradient.size) {
    sum += partial.data[i];
  }
  sum = block_sum(sum);
  if (thread_in_block() == 0) {
    gradient.data[block_in_grid()] = sum;
  }
}

}  // namespace

Operation plan(Context& context, const BiasGradient& op) {
  constexpr Index kPerThread = 16;
  constexpr Index kMostThreads = 131072;
  const Index slots =
      round_up(std::min(ceil_div(op.values.size, kPerThread), kMostThreads), op.gradient.size);
  return [op, slots, memory = context.scratch<float>(slots), stream = context.stream()] {
    const View<float> partial{memory.get(), slots};
    launch(partial_sums_kernel, blocks_for(slots), kThreads, stream, op.values, partial);
    launch(channel_sums_kernel, blocks_for(op.gradient.size, 1), kThreads, stream, partial,
           op.gradient);
  };
}

}  // namespace vqmorph::cuda
