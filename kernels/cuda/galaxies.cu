// One block a galaxy. The planes are in global memory, so there are only as many blocks as the card
// runs at once, and each takes the next galaxy when it has finished its last.
#include "kernels/cuda/block_team.cuh"
#include "kernels/galaxy/standardise.hpp"
#include "kernels/galaxy/structure.hpp"

namespace vqmorph::cuda {
namespace {

/// The same for any batch, since the order of the sums follows from it.
constexpr int kLanes = 128;
/// On a multiprocessor. It leaves each thread 64 registers.
constexpr int kResidentBlocks = 8;
static_assert(kLanes <= galaxy::kMaxLanes);

__device__ void process(galaxy::Scratch scratch, const Standardise& op, Index number) {
  const Findings found = galaxy::standardise(BlockTeam(), scratch, op, number);
  galaxy::once(BlockTeam(), [&] { op.findings.data[op.images.data[number].slot] = found; });
}

__device__ void process(galaxy::Scratch scratch, const Measure& op, Index number) {
  const Structure found = galaxy::measure(BlockTeam(), scratch, op, number);
  galaxy::once(BlockTeam(), [&] { op.structures.data[op.images.data[number].slot] = found; });
}

template <class Op>
__global__ void __launch_bounds__(kLanes, kResidentBlocks)
    galaxies_kernel(Op op, int* taken, std::byte* workspace, Index bytes_each) {
  for (int number = block_in_grid(); number < op.images.size;) {
    process(galaxy::Scratch(workspace + block_in_grid() * bytes_each), op, number);
    number = static_cast<int>(gridDim.x) +
             BlockTeam::most(thread_in_block() == 0 ? atomicAdd(taken, 1) : 0);
  }
}

template <class Op>
Operation plan_galaxies(Context& context, const Op& op) {
  constexpr Index kCounterBytes = 256;
  const Index each = round_up(galaxy::scratch_bytes(op), 256);
  const Index blocks =
      std::min({op.images.size, Index{context.card().multiprocessors} * kResidentBlocks,
                std::max<Index>(context.card().memory / 8 / each, 1)});
  return [&context, op, each, blocks] {
    if (blocks > 0) {
      auto* memory = static_cast<std::byte*>(context.workspace(kCounterBytes + blocks * each));
      check(cudaMemsetAsync(memory, 0, kCounterBytes, context.stream()), "cudaMemsetAsync");
      launch(galaxies_kernel<Op>, blocks_for(blocks, 1), kLanes, context.stream(), op,
             reinterpret_cast<int*>(memory), memory + kCounterBytes, each);
    }
  };
}

}  // namespace

Operation plan(Context& context, const Standardise& op) { return plan_galaxies(context, op); }

Operation plan(Context& context, const Measure& op) { return plan_galaxies(context, op); }

}  // namespace vqmorph::cuda
