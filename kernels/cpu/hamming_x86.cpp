// Both kernels count eight vectors of 64-bit lanes, shift each vector's counts into its own byte of
// the lanes, and put the bytes in column order with one shuffle at the end.
#ifdef __x86_64__

#include <array>
#include <type_traits>

#include "kernels/cpu/hamming.hpp"
#include "kernels/cpu/popcount_x86.hpp"

namespace vqmorph::cpu {
namespace {

constexpr Index kVectors = 8;

constexpr auto kColumnOrder = [] {
  std::array<std::uint8_t, 64> order{};
  for (unsigned column = 0; column < order.size(); ++column) {
    order[column] = static_cast<std::uint8_t>(column % 8 * 8 + column / 8);
  }
  return order;
}();

__attribute__((target("avx512f,avx512bw,avx512vbmi,avx512vpopcntdq"))) void row_avx512(
    const BitPlanes& op, auto words, auto bits, Index galaxy, Index first, Index last,
    std::uint8_t* __restrict distances) {
  const BitPlanes tile = op;  // A byte store could alias `op`, which would be read again each time.
  const __m512i order = _mm512_loadu_si512(kColumnOrder.data());
  for (Index column = first; column < last; column += 8 * kVectors) {
    __m512i counts = _mm512_setzero_si512();
    const std::uint64_t* plane = tile.planes.data;
    for (Index word = 0; word < words; ++word) {
      __m512i differs[kVectors] = {};
      for (Index bit = 0; bit < bits; ++bit, plane += tile.stride) {
        const __m512i own = _mm512_set1_epi64(static_cast<long long>(plane[galaxy]));
        for (Index v = 0; v < kVectors; ++v) {
          differs[v] |= own ^ _mm512_loadu_si512(plane + column + 8 * v);
        }
      }
      for (Index v = 0; v < kVectors; ++v) {
        counts += _mm512_popcnt_epi64(differs[v]) << (8 * v);
      }
    }
    _mm512_storeu_si512(distances + (column - first),
                        _mm512_maskz_permutexvar_epi8(~0ULL, order, counts));
  }
}

__attribute__((target("avx2"))) void row_avx2(const BitPlanes& op, auto words, auto bits,
                                              Index galaxy, Index first, Index last,
                                              std::uint8_t* __restrict distances) {
  const BitPlanes tile = op;
  const __m256i pair_lanes = _mm256_broadcastsi128_si256(
      _mm_setr_epi8(0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15));
  for (Index column = first; column < last; column += 4 * kVectors) {
    __m256i counts = _mm256_setzero_si256();
    const std::uint64_t* plane = tile.planes.data;
    for (Index word = 0; word < words; ++word) {
      __m256i differs[kVectors] = {};
      for (Index bit = 0; bit < bits; ++bit, plane += tile.stride) {
        const __m256i own = _mm256_set1_epi64x(static_cast<long long>(plane[galaxy]));
        const auto* others = reinterpret_cast<const __m256i*>(plane + column);
        for (Index v = 0; v < kVectors; ++v) {
          differs[v] |= own ^ _mm256_loadu_si256(others + v);
        }
      }
      for (Index v = 0; v < kVectors; ++v) {
        counts += popcount_lanes(differs[v]) << (8 * v);
      }
    }
    const __m256i pairs = _mm256_shuffle_epi8(counts, pair_lanes);
    const __m128i low = _mm256_castsi256_si128(pairs);
    const __m128i high = _mm256_extracti128_si256(pairs, 1);
    auto* out = reinterpret_cast<__m128i*>(distances + (column - first));
    _mm_storeu_si128(out, _mm_unpacklo_epi16(low, high));
    _mm_storeu_si128(out + 1, _mm_unpackhi_epi16(low, high));
  }
}

/// The paper's codes get constant loops, which keeps the galaxy's own planes in registers.
void with_sizes(const BitPlanes& op, auto run) {
  if (op.words == 1 && op.bits == 4) {
    run(std::integral_constant<Index, 1>(), std::integral_constant<Index, 4>());
  } else {
    run(op.words, op.bits);
  }
}

}  // namespace

void hamming_avx512(const BitPlanes& op, Index galaxy, Index first, Index last,
                    std::uint8_t* distances) {
  with_sizes(op, [&](auto words, auto bits) {
    row_avx512(op, words, bits, galaxy, first, last, distances);
  });
}

void hamming_avx2(const BitPlanes& op, Index galaxy, Index first, Index last,
                  std::uint8_t* distances) {
  with_sizes(op, [&](auto words, auto bits) {
    row_avx2(op, words, bits, galaxy, first, last, distances);
  });
}

}  // namespace vqmorph::cpu

#endif
