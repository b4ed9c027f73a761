// A thread owns four columns, whose distances it writes as one word, and takes the rows eight at a
// time, so each plane that it loads serves 32 pairs. The rows' planes are broadcast from shared
// memory. That leaves the XORs and popcounts as the limit.
#include "kernels/cuda/row_planes.cuh"

namespace vqmorph::cuda {
namespace {

constexpr int kColumns = 4;
constexpr int kMatrixRowsAtOnce = 8;
constexpr int kMatrixRowsPerBlock = 32;

__global__ void hamming_kernel(Hamming op) {
  __shared__ std::uint64_t row_planes[kMaxPlanes][kMatrixRowsPerBlock];
  const Index top = Index{blockIdx.y} * kMatrixRowsPerBlock;
  load_row_planes(op, op.first_row + top, op.first_row + op.rows, row_planes);
  __syncthreads();
  const Index column = Index{kColumns} * thread_in_grid();
  if (column >= op.columns) {
    return;
  }

  for (int band = 0; band < kMatrixRowsPerBlock; band += kMatrixRowsAtOnce) {
    unsigned packed[kMatrixRowsAtOnce] = {};
    int plane = 0;
    for (int word = 0; word < op.words; ++word) {
      std::uint64_t differs[kMatrixRowsAtOnce][kColumns] = {};
      for (int bit = 0; bit < op.bits; ++bit, ++plane) {
        const auto own = *reinterpret_cast<const Quad<std::uint64_t>*>(op.planes.data +
                                                                       plane * op.stride + column);
        for (int r = 0; r < kMatrixRowsAtOnce; ++r) {
          for (int c = 0; c < kColumns; ++c) {
            differs[r][c] |= own.at[c] ^ row_planes[plane][band + r];
          }
        }
      }
      for (int r = 0; r < kMatrixRowsAtOnce; ++r) {
        for (int c = 0; c < kColumns; ++c) {
          packed[r] += static_cast<unsigned>(__popcll(differs[r][c])) << (8 * c);
        }
      }
    }
    for (int r = 0; r < kMatrixRowsAtOnce; ++r) {
      const Index row = top + band + r;
      if (row < op.rows) {
        *reinterpret_cast<unsigned*>(op.distances.data + row * op.columns + column) = packed[r];
      }
    }
  }
}

}  // namespace

Operation plan(Context& context, const Hamming& op) {
  const dim3 grid(blocks_for(op.columns / kColumns), blocks_for(op.rows, kMatrixRowsPerBlock));
  return launcher(context, hamming_kernel, grid, op);
}

}  // namespace vqmorph::cuda
