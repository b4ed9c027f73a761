// What the scans need of each instruction set.
#include "kernels/cpu/pairs/kernels.hpp"

#include <bit>

#include "kernels/cpu/pairs/group_scan.hpp"
#include "kernels/cpu/pairs/histogram_scan.hpp"
#include "kernels/cpu/pairs/sliced_scan.hpp"
#include "kernels/cpu/popcount_x86.hpp"

namespace vqmorph::cpu {
namespace {

/// Arithmetic on bit slices, for an instruction set with no logic of three inputs.
struct PlainSlices {
  /// A full adder: it leaves the sum of the three in the first two.
  static void add_bits(auto& sum, auto& carry, const auto& other) {
    const auto odd = carry ^ other;
    carry = (carry & other) | (odd & sum);
    sum ^= odd;
  }
  /// One step of a - b.
  static void borrow(const auto& a, const auto& b, auto& owed) {
    owed = (~a & b) | (~(a ^ b) & owed);
  }
};

struct Portable : PlainSlices {
  using Words = long long __attribute__((vector_size(16)));
  using Integers = int __attribute__((vector_size(16)));
  using Unsigned = unsigned __attribute__((vector_size(16)));
  using Floats = float __attribute__((vector_size(16)));

  static void add_difference(const Words& a, long long b, Words& bits) { bits |= a ^ b; }
  static void add_popcount(const Words& bits, Words& sum) {
    sum += Words{std::popcount(static_cast<std::uint64_t>(bits[0])),
                 std::popcount(static_cast<std::uint64_t>(bits[1]))};
  }
  static void add_square(const Words& count, Words& sum) { sum += count * count; }
  static unsigned at_most(const Floats& values, const Floats& bounds) {
    const Integers bits = (values <= bounds) & Integers{1, 2, 4, 8};
    return bits[0] | bits[1] | bits[2] | bits[3];
  }
  static void broadcast(long long word, Words& words) { words = Words{word, word}; }
  static unsigned nonzero(const Words& words) {
    return (words[0] != 0 ? 1U : 0U) | (words[1] != 0 ? 2U : 0U);
  }
  template <class Scan, class... Arguments>
  __attribute__((flatten)) static void compiled(Arguments... arguments) {
    Scan::run(arguments...);
  }
};

#ifdef __x86_64__
#define VQ_AVX2 __attribute__((target("avx2,fma"), flatten))
#define VQ_AVX512 __attribute__((target("avx512f,avx512ifma,avx512vpopcntdq"), flatten))

struct Avx2 : PlainSlices {
  using Words = long long __attribute__((vector_size(32)));
  using Integers = int __attribute__((vector_size(32)));
  using Unsigned = unsigned __attribute__((vector_size(32)));
  using Floats = float __attribute__((vector_size(32)));

  VQ_AVX2 static void add_difference(const Words& a, long long b, Words& bits) { bits |= a ^ b; }
  VQ_AVX2 static void add_popcount(const Words& bits, Words& sum) { sum += popcount_lanes(bits); }
  VQ_AVX2 static void add_square(const Words& count, Words& sum) {
    sum += _mm256_mul_epu32(count, count);
  }
  VQ_AVX2 static unsigned at_most(const Floats& values, const Floats& bounds) {
    return _mm256_movemask_ps(_mm256_cmp_ps(values, bounds, _CMP_LE_OQ));
  }
  VQ_AVX2 static void broadcast(long long word, Words& words) { words = _mm256_set1_epi64x(word); }
  VQ_AVX2 static unsigned nonzero(const Words& words) {
    return _mm256_movemask_pd(_mm256_castsi256_pd(words != 0));
  }
  template <class Scan, class... Arguments>
  VQ_AVX2 static void compiled(Arguments... arguments) {
    Scan::run(arguments...);
  }
};

struct Avx512 {
  using Words = long long __attribute__((vector_size(64)));
  using Integers = int __attribute__((vector_size(64)));
  using Unsigned = unsigned __attribute__((vector_size(64)));
  using Floats = float __attribute__((vector_size(64)));

  VQ_AVX512 static void add_difference(const Words& a, long long b, Words& bits) {
    bits = _mm512_ternarylogic_epi64(bits, a, _mm512_set1_epi64(b), 0xf6);
  }
  VQ_AVX512 static void add_popcount(const Words& bits, Words& sum) {
    sum += _mm512_popcnt_epi64(bits);
  }
  VQ_AVX512 static void add_square(const Words& count, Words& sum) {
    sum = _mm512_madd52lo_epu64(sum, count, count);
  }
  VQ_AVX512 static unsigned at_most(const Floats& values, const Floats& bounds) {
    return _mm512_cmp_ps_mask(values, bounds, _CMP_LE_OQ);
  }
  VQ_AVX512 static void add_bits(Words& sum, Words& carry, const Words& other) {
    const Words next = _mm512_ternarylogic_epi64(other, sum, carry, 0x96);
    carry = _mm512_ternarylogic_epi64(carry, sum, next, 0xd4);
    sum = next;
  }
  VQ_AVX512 static void borrow(const Words& a, const Words& b, Words& owed) {
    owed = _mm512_ternarylogic_epi64(owed, b, a, 0xd4);
  }
  VQ_AVX512 static void broadcast(long long word, Words& words) { words = _mm512_set1_epi64(word); }
  VQ_AVX512 static unsigned nonzero(const Words& words) {
    return _mm512_test_epi64_mask(words, words);
  }
  template <class Scan, class... Arguments>
  VQ_AVX512 static void compiled(Arguments... arguments) {
    Scan::run(arguments...);
  }
};
#endif

template <class Isa>
PairKernel kernel_of(std::string_view name) {
  return {name, sizeof(typename Isa::Words), Isa::template compiled<GroupScan<Isa>>,
          Isa::template compiled<HistogramScan<Isa>>, Isa::template compiled<SlicedScan<Isa>>};
}

}  // namespace

std::vector<PairKernel> pair_kernels() {
  std::vector<PairKernel> kernels;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vpopcntdq") && __builtin_cpu_supports("avx512ifma")) {
    kernels.push_back(kernel_of<Avx512>("avx512"));
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    kernels.push_back(kernel_of<Avx2>("avx2"));
  }
#endif
  kernels.push_back(kernel_of<Portable>("portable"));
  return kernels;
}

}  // namespace vqmorph::cpu
