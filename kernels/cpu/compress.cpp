#include "kernels/cpu/compress.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <array>
#include <bit>

#include "kernels/cpu/onednn.hpp"

namespace vqmorph::cpu {
namespace {

int compress_portably(const std::uint32_t* keys, int count, int first, std::uint32_t* kept,
                      int* places) {
  int size = 0;
  for (int i = 0; i < count; ++i) {
    kept[size] = keys[i];
    if (places != nullptr) {
      places[size] = first + i;
    }
    size += keys[i] != 0 ? 1 : 0;
  }
  return size;
}

#ifdef __x86_64__
// NOLINTBEGIN(portability-simd-intrinsics)
__attribute__((target("avx512f,popcnt"))) int compress_avx512(const std::uint32_t* keys, int count,
                                                              int first, std::uint32_t* kept,
                                                              int* places) {
  const __m512i lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  int size = 0;
  for (int i = 0; i < count; i += 16) {
    const __m512i own = _mm512_loadu_si512(keys + i);
    const __mmask16 mask = _mm512_test_epi32_mask(own, own);
    _mm512_storeu_si512(kept + size, _mm512_mask_compress_epi32(own, mask, own));
    if (places != nullptr) {
      const __m512i at = _mm512_add_epi32(lanes, _mm512_set1_epi32(first + i));
      _mm512_storeu_si512(places + size, _mm512_mask_compress_epi32(at, mask, at));
    }
    size += std::popcount(mask);
  }
  return size;
}

/// For each byte, the places of its set bits.
constexpr auto kSetBits = [] {
  std::array<std::array<std::uint8_t, 8>, 256> table{};
  for (unsigned mask = 0; mask < table.size(); ++mask) {
    for (unsigned left = mask, i = 0; left != 0; left &= left - 1) {
      table[mask][i++] = static_cast<std::uint8_t>(std::countr_zero(left));
    }
  }
  return table;
}();

__attribute__((target("avx2,popcnt"))) int compress_avx2(const std::uint32_t* keys, int count,
                                                         int first, std::uint32_t* kept,
                                                         int* places) {
  int size = 0;
  for (int i = 0; i < count; i += 8) {
    const __m256i own = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(keys + i));
    const unsigned mask = 0xffU ^ static_cast<unsigned>(_mm256_movemask_ps(_mm256_castsi256_ps(
                                      _mm256_cmpeq_epi32(own, _mm256_setzero_si256()))));
    const __m256i order = _mm256_cvtepu8_epi32(_mm_loadu_si64(kSetBits[mask].data()));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(kept + size),
                        _mm256_permutevar8x32_epi32(own, order));
    if (places != nullptr) {
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(places + size),
                          _mm256_add_epi32(order, _mm256_set1_epi32(first + i)));
    }
    size += std::popcount(mask);
  }
  return size;
}
// NOLINTEND(portability-simd-intrinsics)
#endif

}  // namespace

int compress(const std::uint32_t* keys, int count, int first, std::uint32_t* kept, int* places) {
  static const auto kBest = [] {
#ifdef __x86_64__
    if (onednn::has_avx2()) {
      return onednn::has_avx512() ? compress_avx512 : compress_avx2;
    }
#endif
    return compress_portably;
  }();
  return kBest(keys, count, first, kept, places);
}

}  // namespace vqmorph::cpu
