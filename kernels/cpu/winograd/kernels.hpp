// The innermost loops of the Winograd convolutions, for one instruction set.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "base/index.hpp"
#include "kernels/cpu/winograd/matrices.hpp"

namespace vqmorph::cpu::winograd {

/// A series of square grids, each cell of which is a panel's width of floats.
struct Grids {
  float* data = nullptr;
  Index row = 0;     ///< Floats from a cell to the one below,
  Index column = 0;  ///< to the one on its right,
  Index next = 0;    ///< and to the same cell of the next grid.
};

/// to = M from Mᵀ for `count` grids, M being one of the matrices in matrices.hpp.
using Transform = void (*)(const Grids& from, const Grids& to, Index count);

/// A matrix and its transpose.
struct TransformPair {
  Transform to_points;
  Transform from_points;
};

/// Tiles of the fine map overlap, so `fine.from_points` adds to its first taps - 1 rows and
/// columns.
struct Transforms {
  TransformPair fine;
  TransformPair coarse;
  TransformPair weights;
};

/// result = left x right, or result += that, where `right` and `result` are one panel wide.
struct Product {
  Index rows = 0;
  Index depth = 0;
  const float* left = nullptr;
  Index left_row = 0;
  Index left_step = 0;  ///< Floats from one term of a sum to the next.
  const float* right = nullptr;
  Index right_step = 0;
  float* result = nullptr;
  Index result_row = 0;
  bool accumulate = false;
};

struct Kernels {
  std::string_view name;
  Index panel = 0;  ///< Floats in one or two vectors.
  std::array<Transforms, kTaps.size()> by_taps;
  void (*multiply)(const Product&) = nullptr;
};

/// Those that this processor can run, fastest first. There may be none.
const std::vector<Kernels>& available_kernels();

}  // namespace vqmorph::cpu::winograd
