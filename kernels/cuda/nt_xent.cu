// The logits are points x pointsᵀ, and the gradient is slopes x points: two products for cuBLAS.
// Between them come two kernels, since a slope needs the softmaxes of both its rows, and only the
// end of a launch waits for all blocks.
#include "kernels/cuda/device.cuh"
#include "kernels/cuda/matmul.hpp"
#include "kernels/shared_math.hpp"

namespace vqmorph::cuda {
namespace {

struct Pairs {
  NtXent op;
  float* chances;  ///< The products, until the softmax replaces them.
  Tensor slopes;
};

/// One block a row.
__global__ void softmax_kernel(Pairs pairs) {
  const NtXent& op = pairs.op;
  const Index rows = op.losses.size;
  const Index i = block_in_grid();
  float* own = pairs.chances + i * rows;
  float largest = -INFINITY;
  for (Index j = thread_in_block(); j < rows; j += kThreads) {
    own[j] = j == i ? -INFINITY : own[j] * pair_sharpness(op);
    largest = fmaxf(largest, own[j]);
  }
  largest = -block_min(-largest);
  float sum = 0;
  for (Index j = thread_in_block(); j < rows; j += kThreads) {
    sum += expf(own[j] - largest);
  }
  sum = block_sum(sum);
  for (Index j = thread_in_block(); j < rows; j += kThreads) {
    if (j == partner_of(i)) {
      op.losses.data[i] = logf(sum) + largest - own[j];
    }
    own[j] = expf(own[j] - largest) / sum;
  }
}

/// One block a row.
__global__ void slopes_kernel(Pairs pairs) {
  const Index rows = pairs.op.losses.size;
  const Index i = block_in_grid();
  for (Index j = thread_in_block(); j < rows; j += kThreads) {
    store(pairs.slopes, i * rows + j, pair_slope(pairs.op, pairs.chances, i, j));
  }
}

}  // namespace

Operation plan(Context& context, const NtXent& op) {
  const Index rows = op.losses.size;
  const Index dim = op.points.size / rows;
  const Scratch<float> chances = context.scratch<float>(rows * rows);
  const std::shared_ptr<void> slopes = context.allocate(rows * rows * size_of(op.points.type));
  const Pairs pairs{op, chances.get(), {slopes.get(), rows * rows, op.points.type}};
  return chain({holding(chances, plan_matmul(context, rows, dim, rows, {op.points},
                                             {op.points, true}, {chances.get(), rows * rows})),
                launcher(context, softmax_kernel, blocks_for(rows, 1), pairs),
                launcher(context, slopes_kernel, blocks_for(rows, 1), pairs),
                holding(slopes, plan_matmul(context, rows, rows, dim, {pairs.slopes}, {op.points},
                                            op.gradient))});
}

}  // namespace vqmorph::cuda
