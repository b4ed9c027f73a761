// The first kernel splits the work by galaxies, so that it is even whatever the clusters' sizes: a
// thread owns a column and runs down a band of rows, and adds what it has to the two clusters' sum
// whenever the row cluster changes. The sums are integers, so their order does not matter. The
// second kernel keeps the pairs within reach.
#include "kernels/cuda/row_planes.cuh"
#include "kernels/shared_math.hpp"

namespace vqmorph::cuda {
namespace {

constexpr int kRowsAtOnce = 8;
constexpr int kRowsPerBlock = 64;

using PairSum = unsigned long long;  // The type that atomicAdd takes.

__global__ void sum_kernel(ClosePairs op, PairSum* sums) {
  __shared__ std::uint64_t row_planes[kMaxPlanes][kRowsPerBlock];
  __shared__ int row_owners[kRowsPerBlock + 1];
  // One axis of blocks, since the second axis of a grid is short.
  const int across = static_cast<int>(ceil_div(op.columns.galaxies(), kThreads));
  const Index top = op.rows.first_galaxy + Index{block_in_grid() / across} * kRowsPerBlock;
  const Index galaxy =
      op.columns.first_galaxy + Index{block_in_grid() % across} * kThreads + thread_in_block();
  load_row_planes(op, top, op.rows.last_galaxy, row_planes);
  if (const int r = thread_in_block(); r <= kRowsPerBlock) {
    const bool inside = r < kRowsPerBlock && top + r < op.rows.last_galaxy;
    row_owners[r] = inside ? op.owners.data[top + r] : -1;
  }
  __syncthreads();
  if (galaxy >= op.columns.last_galaxy) {
    return;
  }

  const int column = op.owners.data[galaxy];
  unsigned sum = 0;
  for (int band = 0; band < kRowsPerBlock; band += kRowsAtOnce) {
    unsigned counts[kRowsAtOnce] = {};
    int plane = 0;
    for (int word = 0; word < op.words; ++word) {
      std::uint64_t differs[kRowsAtOnce] = {};
      for (int bit = 0; bit < op.bits; ++bit, ++plane) {
        const std::uint64_t own = op.planes.data[plane * op.stride + galaxy];
        for (int r = 0; r < kRowsAtOnce; ++r) {
          differs[r] |= own ^ row_planes[plane][band + r];
        }
      }
      for (int r = 0; r < kRowsAtOnce; ++r) {
        counts[r] += __popcll(differs[r]);
      }
    }
    for (int r = 0; r < kRowsAtOnce; ++r) {
      sum += op.ward ? counts[r] * counts[r] : counts[r];
      if (const int row = row_owners[band + r]; row != row_owners[band + r + 1]) {
        if (column < row) {
          atomicAdd(sums + (row - op.rows.first) * op.columns.count() + column - op.columns.first,
                    PairSum{sum});
        }
        sum = 0;
      }
    }
  }
}

__global__ void keep_kernel(ClosePairs op, const PairSum* sums) {
  const int i = thread_in_grid();
  const auto columns = static_cast<int>(op.columns.count());
  const auto row = static_cast<int>(op.rows.first + i / columns);
  const auto column = static_cast<int>(op.columns.first + i % columns);
  if (row >= op.rows.last || column >= row) {
    return;
  }
  if (const auto sum = static_cast<std::int64_t>(sums[i]);
      pair_within_reach(op, row, column, sum)) {
    if (const Index place = atomicAdd(op.count.data, 1U); place < op.pairs.size) {
      op.pairs.data[place] = {row, column, sum};
    }
  }
}

}  // namespace

Operation plan(Context& context, const ClosePairs& op) {
  const Index pairs = op.rows.count() * op.columns.count();
  const unsigned sum_blocks = blocks_for(
      ceil_div(op.rows.galaxies(), kRowsPerBlock) * ceil_div(op.columns.galaxies(), kThreads), 1);
  return [=, &context, keep_blocks = blocks_for(pairs)] {
    const Index bytes = pairs * Index{sizeof(PairSum)};
    auto* sums = static_cast<PairSum*>(context.workspace(bytes));
    check(cudaMemsetAsync(sums, 0, bytes, context.stream()), "cudaMemsetAsync");
    check(cudaMemsetAsync(op.count.data, 0, sizeof *op.count.data, context.stream()),
          "cudaMemsetAsync");
    launch(sum_kernel, sum_blocks, kThreads, context.stream(), op, sums);
    launch(keep_kernel, keep_blocks, kThreads, context.stream(), op, sums);
  };
}

}  // namespace vqmorph::cuda
