// The Winograd kernels, written once for vectors of any width. Everything here is inlined into the
// `run` of an instruction set, whose target attribute decides what it compiles to.
#pragma once

#include <cstring>
#include <utility>

#include "kernels/cpu/winograd/kernels.hpp"
#include "kernels/cpu/winograd/matrices.hpp"

#define VQ_INLINE __attribute__((always_inline)) inline
#define VQ_UNROLLED _Pragma("GCC unroll 16")

namespace vqmorph::cpu::winograd {

template <class Vector>
inline constexpr Index kLanes = sizeof(Vector) / sizeof(float);

/// to = M from. Once it is unrolled, the matrix's zeros cost nothing and its ones an addition.
template <auto kMatrix, class Vector>
VQ_INLINE void apply(const Vector* from, Vector* to) {
  VQ_UNROLLED for (int r = 0; r < kMatrix.kRows; ++r) {
    // Starting from a term with factor 1 leaves only fused multiply-adds.
    int first = -1;
    VQ_UNROLLED for (int c = 0; c < kMatrix.kColumns; ++c) {
      const float factor = kMatrix.at[r][c];
      first = factor == 1 || (first < 0 && factor != 0) ? c : first;
    }
    to[r] = from[first] * kMatrix.at[r][first];
    VQ_UNROLLED for (int c = 0; c < kMatrix.kColumns; ++c) {
      if (c != first && kMatrix.at[r][c] != 0) {
        to[r] += from[c] * kMatrix.at[r][c];
      }
    }
  }
}

/// One vector of each cell of one grid.
template <class Vector, auto kMatrix, int kOverlap>
VQ_INLINE void transform_grid(const Grids from, const Grids to) {
  constexpr int kIn = kMatrix.kColumns;
  constexpr int kOut = kMatrix.kRows;
  Vector half[kOut][kIn];
  VQ_UNROLLED for (int x = 0; x < kIn; ++x) {
    Vector column[kIn];
    Vector result[kOut];
    VQ_UNROLLED for (int y = 0; y < kIn; ++y) {
      std::memcpy(&column[y], from.data + y * from.row + x * from.column, sizeof(Vector));
    }
    apply<kMatrix>(column, result);
    VQ_UNROLLED for (int y = 0; y < kOut; ++y) { half[y][x] = result[y]; }
  }
  VQ_UNROLLED for (int y = 0; y < kOut; ++y) {
    Vector result[kOut];
    apply<kMatrix>(half[y], result);
    VQ_UNROLLED for (int x = 0; x < kOut; ++x) {
      float* cell = to.data + y * to.row + x * to.column;
      if (y < kOverlap || x < kOverlap) {
        Vector earlier;
        std::memcpy(&earlier, cell, sizeof(Vector));
        result[x] += earlier;
      }
      std::memcpy(cell, &result[x], sizeof(Vector));
    }
  }
}

template <class Vector, int kVectors, auto kMatrix, int kOverlap = 0>
struct TransformLoop {
  VQ_INLINE static void run(Grids from, Grids to, Index count) {
    constexpr Index kStep = kLanes<Vector>;
    for (Index part = 1; part <= kVectors * count; ++part) {
      transform_grid<Vector, kMatrix, kOverlap>(from, to);
      from.data += part % kVectors != 0 ? kStep : from.next - (kVectors - 1) * kStep;
      to.data += part % kVectors != 0 ? kStep : to.next - (kVectors - 1) * kStep;
    }
  }
};

/// `kRows` rows at a time, whose sums fill the registers, and then the rest in fewer.
template <class Vector, int kVectors, int kRows>
struct ProductLoop {
  VQ_INLINE static void run(Product p) {
    for (; p.rows >= kRows; p.rows -= kRows) {
      block(p);
      p.left += kRows * p.left_row;
      p.result += kRows * p.result_row;
    }
    if constexpr (kRows > 1) {
      ProductLoop<Vector, kVectors, kRows / 4 * 2 + (kRows < 4 ? 1 : 0)>::run(p);
    }
  }

  VQ_INLINE static void block(const Product& p) {
    constexpr Index kStep = kLanes<Vector>;
    Vector sums[kRows][kVectors] = {};
    const float* left = p.left;
    const float* right = p.right;
    VQ_UNROLLED for (int r = 0; r < kRows; ++r) { __builtin_prefetch(p.result + r * p.result_row); }
#pragma GCC unroll 2
    for (Index k = 0; k < p.depth; ++k, left += p.left_step, right += p.right_step) {
      Vector terms[kVectors];
      VQ_UNROLLED for (int v = 0; v < kVectors; ++v) {
        std::memcpy(&terms[v], right + v * kStep, sizeof(Vector));
      }
      VQ_UNROLLED for (int r = 0; r < kRows; ++r) {
        VQ_UNROLLED for (int v = 0; v < kVectors; ++v) {
          sums[r][v] += terms[v] * left[r * p.left_row];
        }
      }
    }
    VQ_UNROLLED for (int r = 0; r < kRows; ++r) {
      VQ_UNROLLED for (int v = 0; v < kVectors; ++v) {
        float* cell = p.result + r * p.result_row + v * kStep;
        Vector sum = sums[r][v];
        if (p.accumulate) {
          Vector earlier;
          std::memcpy(&earlier, cell, sizeof(Vector));
          sum += earlier;
        }
        std::memcpy(cell, &sum, sizeof(Vector));
      }
    }
  }
};

template <class Isa, auto kMatrix, int kOverlap = 0>
TransformPair transform_pair() {
  using Vector = Isa::Vector;
  return {Isa::template run<TransformLoop<Vector, Isa::kVectors, kMatrix>>,
          Isa::template run<TransformLoop<Vector, Isa::kVectors, kMatrix.transposed(), kOverlap>>};
}

template <class Isa, int kSide>
Transforms transforms() {
  constexpr int kPoints = points_for(kSide);
  return {transform_pair<Isa, interpolation<kPoints>(), kSide - 1>(),
          transform_pair<Isa, evaluation<kPoints, kTile>()>(),
          transform_pair<Isa, scaled_evaluation<kPoints, kSide>()>()};
}

/// An Isa has a Vector, the kVectors of a panel, the kRows of a product's block, and run<Loop>,
/// which calls Loop::run.
template <class Isa>
Kernels make_kernels(std::string_view name) {
  using Vector = Isa::Vector;
  return {name,
          Isa::kVectors * kLanes<Vector>,
          {transforms<Isa, kTaps[0]>(), transforms<Isa, kTaps[1]>(), transforms<Isa, kTaps[2]>()},
          Isa::template run<ProductLoop<Vector, Isa::kVectors, Isa::kRows>>};
}

}  // namespace vqmorph::cpu::winograd
