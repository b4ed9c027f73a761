#pragma once

#ifdef __x86_64__

#include <immintrin.h>

namespace vqmorph::cpu {

/// AVX2 has no popcount: look each nibble up in a register, then add a lane's bytes.
__attribute__((target("avx2"))) inline __m256i popcount_lanes(__m256i value) {
  const __m256i table =
      _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
  const __m256i nibble = _mm256_set1_epi8(0x0f);
  const __m256i low = _mm256_shuffle_epi8(table, value & nibble);
  const __m256i high = _mm256_shuffle_epi8(table, _mm256_srli_epi64(value, 4) & nibble);
  return _mm256_sad_epu8(low + high, _mm256_setzero_si256());
}

}  // namespace vqmorph::cpu

#endif
