// The positions at which two galaxies match are the dot product of their one-hot codes, so all the
// distances are one fp16 matrix product on the tensor cores, exact because the sums are small whole
// numbers. Its work grows with the codebook, where the popcount's grows with the logarithm.
#include "bench/lab/lab.hpp"
#include "kernels/cuda/device.cuh"
#include "kernels/cuda/matmul.hpp"

namespace vqmorph::cuda {
namespace {

struct OneHot {
  Hamming op;
  Tensor hot;  ///< galaxies x positions x codebook
  Tensor matches;
};

/// One thread a galaxy's position. Positions that pad the last word match in every pair.
__global__ void expand_kernel(OneHot one) {
  const Hamming& op = one.op;
  const Index slot = thread_in_grid();
  const Index positions = 64 * op.words;
  if (slot >= op.stride * positions) {
    return;
  }
  const Index position = slot % positions;
  const std::uint64_t* planes =
      op.planes.data + position / 64 * op.bits * op.stride + slot / positions;
  Index code = 0;
  for (Index bit = 0; bit < op.bits; ++bit) {
    code |= static_cast<Index>(planes[bit * op.stride] >> position % 64 & 1U) << bit;
  }
  store(one.hot, (slot << op.bits) + code, 1);
}

__global__ void mismatches_kernel(OneHot one) {
  const int first = 4 * thread_in_grid();
  if (first < one.matches.size) {
    const Quad<float> matches = load_quad(one.matches, first);
    Quad<std::uint8_t> distances{};
    for (int j = 0; j < 4; ++j) {
      distances.at[j] =
          static_cast<std::uint8_t>(64 * one.op.words - static_cast<int>(matches.at[j]));
    }
    *reinterpret_cast<Quad<std::uint8_t>*>(one.op.distances.data + first) = distances;
  }
}

Operation plan_product(Arena& arena, const Hamming& op) {
  Context& context = context_of(arena.backend());
  const Index width = 64 * op.words << op.bits;
  const OneHot one{op, arena.tensor(op.stride * width, Dtype::kF16),
                   arena.tensor(op.rows * op.columns, Dtype::kF16)};
  const auto clear = [hot = one.hot, stream = context.stream()] {
    check(cudaMemsetAsync(hot.data, 0, hot.bytes(), stream), "cudaMemsetAsync");
  };
  return chain({clear, launcher(context, expand_kernel, blocks_for(op.stride * op.words * 64), one),
                plan_matmul(context, op.rows, width, op.columns,
                            {one.hot.slice(op.first_row * width, op.rows * width)}, {one.hot, true},
                            one.matches),
                launcher(context, mismatches_kernel, blocks_for(one.matches.size / 4), one)});
}

const bool kEntered = lab::enter<Hamming>({"cuda", "one_hot", plan_product});

}  // namespace
}  // namespace vqmorph::cuda
