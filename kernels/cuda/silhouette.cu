// Two-medoid clustering of a batch and its silhouette, with nothing sent back to the host.
#include "kernels/cuda/device.cuh"
#include "kernels/shared_math.hpp"

namespace vqmorph::cuda {
namespace {

/// The cost above the two medoids' numbers, so the least key is the best and earliest pair.
using Key = unsigned long long;
constexpr Key kNoPair = ~Key{0};
constexpr Key kBase = kMaxBatch;

/// One block a row of the matrix.
__global__ void mismatches_kernel(Silhouette op, int* distances) {
  const Index positions = op.codes.size / op.batch;
  const Index i = block_in_grid();
  for (Index j = thread_in_block(); j < op.batch; j += kThreads) {
    int sum = 0;
    for (Index p = 0; p < positions; ++p) {
      sum += static_cast<int>(op.codes.data[i * positions + p] != op.codes.data[j * positions + p]);
    }
    distances[i * op.batch + j] = sum;
  }
}

/// Block a tries each b > a. The matrix is symmetric, so reading b's column lets a warp coalesce.
__global__ void best_partner_kernel(const int* distances, Index batch, Key* candidates) {
  const Index a = block_in_grid();
  Key best = kNoPair;
  for (Index b = a + 1 + thread_in_block(); b < batch; b += kThreads) {
    Key cost = 0;
    for (Index i = 0; i < batch; ++i) {
      const int to_a = distances[i * batch + a];
      const int to_b = distances[i * batch + b];
      cost += to_b < to_a ? to_b : to_a;
    }
    const Key key = (cost * kBase + a) * kBase + b;
    best = key < best ? key : best;
  }
  best = block_min(best);
  if (thread_in_block() == 0) {
    candidates[a] = best;
  }
}

/// A single block.
__global__ void score_split_kernel(Silhouette op, const int* distances, const Key* candidates) {
  __shared__ bool side[kMaxBatch];
  const Index batch = op.batch;
  Key best = kNoPair;
  for (Index a = thread_in_block(); a < batch; a += kThreads) {
    best = candidates[a] < best ? candidates[a] : best;
  }
  best = block_min(best);
  const auto a = static_cast<Index>(best == kNoPair ? 0 : best / kBase % kBase);
  const auto b = static_cast<Index>(best == kNoPair ? 0 : best % kBase);
  for (Index i = thread_in_block(); i < batch; i += kThreads) {
    side[i] = distances[b * batch + i] < distances[a * batch + i];
  }
  __syncthreads();

  float total = 0;
  for (Index i = thread_in_block(); i < batch; i += kThreads) {
    total += silhouette_of(i, batch, distances, side, op.slope.data);
  }
  total = block_sum(total);
  if (thread_in_block() == 0) {
    *op.score.data = total;
  }
}

}  // namespace

Operation plan(Context& context, const Silhouette& op) {
  return [op, distances = context.scratch<int>(op.batch * op.batch),
          candidates = context.scratch<Key>(op.batch), stream = context.stream()] {
    const unsigned blocks = blocks_for(op.batch, 1);
    launch(mismatches_kernel, blocks, kThreads, stream, op, distances.get());
    launch(best_partner_kernel, blocks, kThreads, stream, distances.get(), op.batch,
           candidates.get());
    launch(score_split_kernel, 1, kThreads, stream, op, distances.get(), candidates.get());
  };
}

}  // namespace vqmorph::cuda
