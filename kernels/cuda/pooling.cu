// One thread a coarse number. Neighbouring threads are neighbouring channels, so all reads
// coalesce.
#include "kernels/cuda/device.cuh"

namespace vqmorph::cuda {
namespace {

/// Where the four fine numbers under coarse number i are, in reading order.
__device__ Quad<Index> window_of(int i, Index size, Index channels) {
  const Index length = size * channels;
  const int row = i / static_cast<int>(length / 2);
  const int within = i % static_cast<int>(length / 2);
  const Index first = 2 * (row * length + within) - within % static_cast<int>(channels);
  return {{first, first + channels, first + length, first + length + channels}};
}

__global__ void pool_kernel(Pool op) {
  const int i = thread_in_grid();
  if (i >= op.coarse.size) {
    return;
  }
  const Quad<Index> window = window_of(i, op.size, op.channels);
  float result = load(op.fine, window.at[0]);
  for (int j = 1; j < 4; ++j) {
    const float value = load(op.fine, window.at[j]);
    result = op.sum ? result + value : fmaxf(result, value);
  }
  store(op.coarse, i, op.scale * result);
}

__global__ void upsample_kernel(Upsample op) {
  const int i = thread_in_grid();
  if (i >= op.coarse.size) {
    return;
  }
  const Quad<Index> window = window_of(i, op.size, op.channels);
  int winner = -1;
  float largest = 0;
  for (int j = 0; j < 4 && op.winners.data != nullptr; ++j) {
    if (const float value = load(op.winners, window.at[j]); j == 0 || value > largest) {
      largest = value;
      winner = j;
    }
  }
  const float value = op.scale * load(op.coarse, i);
  for (int j = 0; j < 4; ++j) {
    store(op.fine, window.at[j], winner < 0 || winner == j ? value : 0);
  }
}

}  // namespace

Operation plan(Context& context, const Pool& op) {
  return launcher(context, pool_kernel, blocks_for(op.coarse.size), op);
}

Operation plan(Context& context, const Upsample& op) {
  return launcher(context, upsample_kernel, blocks_for(op.coarse.size), op);
}

}  // namespace vqmorph::cuda
