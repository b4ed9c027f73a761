#include "kernels/cpu/winograd/block_floats.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <cmath>
#include <cstdlib>
#include <cstring>

#include "kernels/cpu/onednn.hpp"

namespace vqmorph::cpu::winograd {

BlockFloats packed_columns(Index depth, const float* room) {
  return {room, room + ceil_div(depth, 2) * kBlockPanel, 1, kBlockPanel};
}

#ifdef __x86_64__
#define VQ_VNNI __attribute__((target("avx512f,avx512bw,avx512vnni")))
#define VQ_UNROLLED _Pragma("GCC unroll 16")
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wuninitialized"  // GCC 12 finds these in its own intrinsics.
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

// NOLINTBEGIN(portability-simd-intrinsics)
namespace {

constexpr Index kLanes = 16;
constexpr float kLength = 32760;
/// Added to a squared length, so that a line of zeros has a unit.
constexpr float kLeastSquare = 1e-34F;

VQ_VNNI __m512i rounded(const float* from, __m512 scale) {
  return _mm512_cvtps_epi32(_mm512_loadu_ps(from) * scale);
}

/// `kRows` rows at a time, whose sums fill the registers, and then the rest in fewer.
template <int kRows>
VQ_VNNI void multiply_rows(Product p, BlockFloats left, BlockFloats right) {
  const auto* lefts = static_cast<const float*>(left.pairs);
  for (; p.rows >= kRows; p.rows -= kRows) {
    __m512i sums[kRows][2];
    VQ_UNROLLED for (int r = 0; r < kRows; ++r) {
      sums[r][0] = sums[r][1] = _mm512_setzero_si512();
      __builtin_prefetch(p.result + r * p.result_row);
      __builtin_prefetch(p.result + r * p.result_row + kLanes);
    }
    const float* row = lefts;
    const auto* terms = static_cast<const float*>(right.pairs);
    for (Index k = 0; k < p.depth; k += 2, row += left.step, terms += kBlockPanel) {
      const __m512i low = _mm512_loadu_si512(terms);
      const __m512i high = _mm512_loadu_si512(terms + kLanes);
      VQ_UNROLLED for (int r = 0; r < kRows; ++r) {
        int pair = 0;
        std::memcpy(&pair, row + r * left.line, sizeof pair);
        const __m512i own = _mm512_set1_epi32(pair);
        // With the intrinsic, GCC 12 copies every sum to another register and back.
        asm("vpdpwssd %2, %1, %0" : "+v"(sums[r][0]) : "v"(own), "v"(low));
        asm("vpdpwssd %2, %1, %0" : "+v"(sums[r][1]) : "v"(own), "v"(high));
      }
    }
    VQ_UNROLLED for (int r = 0; r < kRows; ++r) {
      VQ_UNROLLED for (int v = 0; v < 2; ++v) {
        float* cell = p.result + r * p.result_row + v * kLanes;
        const __m512 sum =
            _mm512_cvtepi32_ps(sums[r][v]) * _mm512_loadu_ps(right.units + v * kLanes);
        _mm512_storeu_ps(
            cell, _mm512_fmadd_ps(sum, _mm512_set1_ps(left.units[r]),
                                  p.accumulate ? _mm512_loadu_ps(cell) : _mm512_setzero_ps()));
      }
    }
    lefts += kRows * left.line;
    left.units += kRows;
    p.result += kRows * p.result_row;
  }
  if constexpr (kRows > 1) {
    if (p.rows > 0) {
      left.pairs = lefts;
      multiply_rows<kRows / 2>(p, left, right);
    }
  }
}

VQ_VNNI void pack_rows_by_vectors(const float* from, Index rows, Index depth, Index stride,
                                  float* pairs, float* units) {
  for (Index row = 0; row < rows; ++row) {
    __m512 squares[2]{};
    for (Index k = 0; k < depth; k += 2 * kLanes) {
      VQ_UNROLLED for (int v = 0; v < 2; ++v) {
        const __m512 own = _mm512_loadu_ps(from + row * stride + k + v * kLanes);
        squares[v] = _mm512_fmadd_ps(own, own, squares[v]);
      }
    }
    units[row] =
        std::sqrt(_mm512_reduce_add_ps(squares[0] + squares[1]) + kLeastSquare) * (1 / kLength);
  }
  const __m512i order = _mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7);
  for (Index row = 0; row < rows; ++row) {
    const __m512 scale = _mm512_set1_ps(1 / units[row]);
    for (Index k = 0; k < depth; k += 2 * kLanes) {
      const float* own = from + row * stride + k;
      _mm512_storeu_si512(
          pairs + row * (depth / 2 + kLanes) + k / 2,
          _mm512_permutexvar_epi64(
              order, _mm512_packs_epi32(rounded(own, scale), rounded(own + kLanes, scale))));
    }
  }
}

VQ_VNNI void pack_columns_by_vectors(const float* from, Index depth, Index stride, float* room) {
  __m512 squares[2][2]{};
  for (Index k = 0; k < depth; k += 2) {
    VQ_UNROLLED for (int next = 0; next < 2; ++next) {
      VQ_UNROLLED for (int v = 0; v < 2; ++v) {
        if (k + next < depth) {
          const __m512 own = _mm512_loadu_ps(from + (k + next) * stride + v * kLanes);
          squares[next][v] = _mm512_fmadd_ps(own, own, squares[next][v]);
        }
      }
    }
  }
  __m512 units[2];
  __m512 scales[2];
  VQ_UNROLLED for (int v = 0; v < 2; ++v) {
    units[v] = _mm512_sqrt_ps(squares[0][v] + squares[1][v] + kLeastSquare) * (1 / kLength);
    scales[v] = 1 / units[v];
  }
  for (Index k = 0; k < depth; k += 2, room += kBlockPanel) {
    VQ_UNROLLED for (int v = 0; v < 2; ++v) {
      const float* own = from + k * stride + v * kLanes;
      const __m512i second =
          k + 1 < depth ? rounded(own + stride, scales[v]) : _mm512_setzero_si512();
      _mm512_storeu_si512(room + v * kLanes,
                          _mm512_mask_blend_epi16(0xaaaaaaaaU, rounded(own, scales[v]),
                                                  _mm512_slli_epi32(second, 16)));
    }
  }
  _mm512_storeu_ps(room, units[0]);
  _mm512_storeu_ps(room + kLanes, units[1]);
}

}  // namespace
// NOLINTEND(portability-simd-intrinsics)

bool has_block_floats() { return onednn::has_avx512() && __builtin_cpu_supports("avx512vnni"); }

BlockFloats pack_rows(const float* from, Index rows, Index depth, Index stride, float* room) {
  const Index line = depth / 2 + kLanes;
  pack_rows_by_vectors(from, rows, depth, stride, room, room + rows * line);
  return {room, room + rows * line, line, 1};
}

BlockFloats pack_columns(const float* from, Index depth, Index stride, float* room) {
  pack_columns_by_vectors(from, depth, stride, room);
  return packed_columns(depth, room);
}

void multiply_blocks(const Product& product, BlockFloats left, BlockFloats right) {
  multiply_rows<8>(product, left, right);
}
#else
bool has_block_floats() { return false; }
BlockFloats pack_rows(const float*, Index, Index, Index, float*) { std::abort(); }
BlockFloats pack_columns(const float*, Index, Index, float*) { std::abort(); }
void multiply_blocks(const Product&, BlockFloats, BlockFloats) { std::abort(); }
#endif

}  // namespace vqmorph::cpu::winograd
