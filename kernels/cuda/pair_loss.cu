// One block a row, twice: a row's gradient needs every other row's softmax, and only the end of a
// launch waits for all blocks.
#include "kernels/cuda/device.cuh"
#include "kernels/shared_math.hpp"

namespace vqmorph::cuda {
namespace {

__global__ void choose_partner_kernel(PairLoss op, float* chances) {
  const Index rows = op.losses.size;
  const Index dim = op.points.size / rows;
  const Index i = block_in_grid();
  float* own = chances + i * rows;
  float largest = -INFINITY;
  for (Index j = thread_in_block(); j < rows; j += kThreads) {
    float product = 0;
    for (Index d = 0; d < dim; ++d) {
      product += load(op.points, i * dim + d) * load(op.points, j * dim + d);
    }
    own[j] = j == i ? -INFINITY : product * pair_sharpness(op);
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

__global__ void pull_kernel(PairLoss op, const float* chances) {
  __shared__ float slopes[kMaxBatch];
  const Index rows = op.losses.size;
  const Index dim = op.points.size / rows;
  const Index i = block_in_grid();
  for (Index j = thread_in_block(); j < rows; j += kThreads) {
    slopes[j] = pair_slope(op, chances, i, j);
  }
  __syncthreads();
  for (Index d = thread_in_block(); d < dim; d += kThreads) {
    float sum = 0;
    for (Index j = 0; j < rows; ++j) {
      sum += slopes[j] * load(op.points, j * dim + d);
    }
    store(op.gradient, i * dim + d, sum);
  }
}

}  // namespace

Operation plan(Context& context, const PairLoss& op) {
  const Index rows = op.losses.size;
  return [op, blocks = blocks_for(rows, 1), chances = context.scratch<float>(rows * rows),
          stream = context.stream()] {
    launch(choose_partner_kernel, blocks, kThreads, stream, op, chances.get());
    launch(pull_kernel, blocks, kThreads, stream, op, static_cast<const float*>(chances.get()));
  };
}

}  // namespace vqmorph::cuda
