// A block's 32x32 tile of a matrix product, on the ordinary fp32 units. It serves products so small
// that their time is that of a launch, where the gain is in fusing them with their neighbours.
#pragma once

#include "kernels/cuda/device.cuh"
#include "kernels/cuda/matrix.hpp"

namespace vqmorph::cuda {

inline constexpr int kTile = 32;
inline constexpr int kTileQuads = kTile / 4;
static_assert(kTile * kTileQuads == kThreads);

/// A thread's place in the tile: it owns four numbers of a row.
__device__ inline int row_in_tile() { return thread_in_block() / kTileQuads; }
__device__ inline int column_in_tile() { return thread_in_block() % kTileQuads * 4; }

/// 0 outside the matrix, and in an image's padding.
__device__ inline float entry_of(const Matrix& m, int row, int column) {
  if (row >= m.rows || column >= m.columns) {
    return 0;
  }
  if (m.kernel == 0) {
    return load(m.values, Index{row} * m.columns + column);
  }
  const int coarse = m.size / m.stride;
  const int x = row % coarse * m.stride + column % m.kernel - m.pad;
  const int y = row / coarse % coarse * m.stride + column / m.kernel - m.pad;
  const Index image = row / (coarse * coarse);
  const bool inside = x >= 0 && x < m.size && y >= 0 && y < m.size;
  return inside ? load(m.values, (image * m.size + y) * m.size + x) : 0;
}

/// The extra quad puts the rows that a warp reads together in different banks.
using SharedTile = Quad<float>[kTile][kTileQuads + 1];

/// The tile at `row` and `column` of the matrix or of its transpose. Either way, a warp reads along
/// a row of what is stored.
__device__ inline void load_tile(const Matrix& matrix, bool transposed, int row, int column,
                                 SharedTile& tile) {
  const int lane = thread_in_block() % kTile;
  for (int pass = 0; pass < 4; ++pass) {
    const int line = thread_in_block() / kTile + pass * (kTile / 4);
    const int r = transposed ? lane : line;
    const int c = transposed ? line : lane;
    tile[r][c / 4].at[c % 4] =
        entry_of(matrix, (transposed ? column : row) + line, (transposed ? row : column) + lane);
  }
}

/// This thread's part of the tile at `row` and `column` of left x right, either of which may be
/// transposed, over the terms in [first, last).
__device__ inline Quad<float> multiply_tile(const Matrix& left, bool left_transposed,
                                            const Matrix& right, bool right_transposed, int row,
                                            int column, int first, int last) {
  __shared__ SharedTile lefts;
  __shared__ SharedTile rights;
  Quad<float> sums{};
  for (int start = first; start < last; start += kTile) {
    __syncthreads();
    load_tile(left, left_transposed, row, start, lefts);
    load_tile(right, right_transposed, start, column, rights);
    __syncthreads();
    for (int k = 0; k < kTile && start + k < last; ++k) {
      const float factor = lefts[row_in_tile()][k / 4].at[k % 4];
      const Quad<float> others = rights[k][column_in_tile() / 4];
      for (int j = 0; j < 4; ++j) {
        sums.at[j] += factor * others.at[j];
      }
    }
  }
  return sums;
}

}  // namespace vqmorph::cuda
