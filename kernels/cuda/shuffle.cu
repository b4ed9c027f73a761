#include <thrust/execution_policy.h>
#include <thrust/sort.h>

#include "kernels/cuda/device.cuh"
#include "kernels/shared_math.hpp"

namespace vqmorph::cuda {
namespace {

__global__ void shuffle_keys_kernel(Shuffle op, std::uint64_t* keys) {
  const int slot = thread_in_grid();
  if (slot < op.order.size) {
    keys[slot] = shuffle_key(op.seed, slot, op.rows.size);
    op.order.data[slot] = op.rows.data[slot % op.rows.size];
  }
}

}  // namespace

Operation plan(Context& context, const Shuffle& op) {
  return [op, keys = context.scratch<std::uint64_t>(op.order.size), stream = context.stream()] {
    launch(shuffle_keys_kernel, blocks_for(op.order.size), kThreads, stream, op, keys.get());
    thrust::stable_sort_by_key(VQ_THRUST_POLICY(stream), keys.get(), keys.get() + op.order.size,
                               op.order.data);
  };
}

}  // namespace vqmorph::cuda
