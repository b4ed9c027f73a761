// A launch for each of the three stages.
#include "kernels/cuda/device.cuh"
#include "kernels/layer_math.hpp"

namespace vqmorph::cuda {
namespace {

/// The grid is images by runs of kWarp channels. Each of a block's warps takes some of the pixels.
__global__ void channel_sums_kernel(ChannelStages stages) {
  const NormaliseChannels& op = stages.op;
  const Index channel = blockIdx.y * kWarp + thread_in_block() % kWarp;
  const bool live = channel < stages.channels;
  const Index first = block_in_grid() * op.pixels * stages.channels + channel;
  const float origin = live ? load(op.input, first) : 0;
  Quad<float> own{};
  for (Index pixel = thread_in_block() / kWarp; live && pixel < op.pixels;
       pixel += kThreads / kWarp) {
    const Index i = first + pixel * stages.channels;
    const float difference = load(op.input, i) - origin;
    const float gradient = op.gradient.data != nullptr ? load(op.gradient, i) : 0;
    own.at[0] += difference;
    own.at[1] += difference * difference;
    own.at[2] += gradient;
    own.at[3] += gradient * difference;
  }
  for (float& sum : own.at) {
    sum = block_column_sum(kWarp, 0, kThreads / kWarp, [=](int, int) { return sum; });
  }
  if (live && thread_in_block() < kWarp) {
    const Index i = block_in_grid() * stages.channels + channel;
    stages.origin[i] = origin;
    stages.sum[i] = own.at[0];
    stages.squares[i] = own.at[1];
    stages.gradients[i] = own.at[2];
    stages.products[i] = own.at[3];
  }
}

__global__ void solve_channels_kernel(ChannelStages stages) {
  if (thread_in_grid() < stages.sets()) {
    stages.solve(thread_in_grid());
  }
}

__global__ void write_channels_kernel(ChannelStages stages) {
  const NormaliseChannels& op = stages.op;
  const int i = thread_in_grid();
  if (i < op.input.size) {
    const auto channels = static_cast<int>(stages.channels);
    const int own = i / (static_cast<int>(op.pixels) * channels) * channels + i % channels;
    const float gradient = op.gradient.data != nullptr ? load(op.gradient, i) : 0;
    store(op.output, i,
          stages.of_input[own] * (load(op.input, i) - stages.centre[own]) + stages.offset[own] +
              stages.of_gradient[own] * gradient);
  }
}

}  // namespace

Operation plan(Context& context, const NormaliseChannels& op) {
  const Scratch<float> scratch =
      context.scratch<float>(ChannelStages::kArrays * op.input.size / op.pixels);
  const ChannelStages stages(op, scratch.get());
  const dim3 grid(blocks_for(stages.images, 1), blocks_for(stages.channels, kWarp));
  return holding(
      scratch,
      chain({launcher(context, channel_sums_kernel, grid, stages),
             launcher(context, solve_channels_kernel, blocks_for(stages.sets()), stages),
             launcher(context, write_channels_kernel, blocks_for(op.input.size), stages)}));
}

}  // namespace vqmorph::cuda
