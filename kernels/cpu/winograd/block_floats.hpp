// Matrix products in block floating point, for training in bf16. A processor multiplies 16-bit
// numbers twice as fast as 32-bit ones, but Winograd's transforms would magnify bf16's rounding
// several times. Integers keep three or four more bits. Each row of the left matrix and each column
// of the right is scaled to the length 2^15, so by the Cauchy-Schwarz inequality no sum can
// overflow.
#pragma once

#include <cstdint>

#include "kernels/cpu/winograd/kernels.hpp"

namespace vqmorph::cpu::winograd {

/// Columns in a panel.
inline constexpr Index kBlockPanel = 32;

/// Rows of a left matrix, or a panel's columns of a right one, as pairs of successive terms.
struct BlockFloats {
  const void* pairs = nullptr;
  const float* units = nullptr;  ///< Of each row or column.
  Index line = 0;                ///< Pairs from one row or column to the next,
  Index step = 0;                ///< and from one pair of terms to the next.
};

/// Whether this processor can run the rest.
bool has_block_floats();

/// Of rows that are `stride` apart. `depth` is a multiple of 32, and `room` has 2 x rows x depth
/// floats.
BlockFloats pack_rows(const float* from, Index rows, Index depth, Index stride, float* room);

/// Of a panel whose rows are `stride` apart. `depth` is 2 or more. `room` is as large as the
/// panel, and may be the panel itself.
BlockFloats pack_columns(const float* from, Index depth, Index stride, float* room);
/// What that gave for this room.
BlockFloats packed_columns(Index depth, const float* room);

/// It takes the sizes and the result from `product`.
void multiply_blocks(const Product& product, BlockFloats left, BlockFloats right);

}  // namespace vqmorph::cpu::winograd
