#include "kernels/code_words.hpp"

#include <algorithm>
#include <bit>
#include <type_traits>

#include "base/error.hpp"
#include "kernels/cpu/floats.hpp"

namespace vqmorph {
namespace {

using Words = std::span<const std::uint64_t>;

__attribute__((always_inline)) inline std::int64_t sum_over_pairs(Words a, Words b, auto words,
                                                                  auto bits, auto squared) {
  const std::size_t width = words * bits;
  std::int64_t sum = 0;
  for (std::size_t i = 0; i < a.size(); i += width) {
    for (std::size_t j = 0; j < b.size(); j += width) {
      std::int64_t count = 0;
      for (Index word = 0; word < words; ++word) {
        std::uint64_t differs = 0;
        for (Index plane = word * bits; plane < (word + 1) * bits; ++plane) {
          differs |= a[i + plane] ^ b[j + plane];
        }
        count += __builtin_popcountll(differs);
      }
      sum += squared ? count * count : count;
    }
  }
  return sum;
}

/// One word of four planes gets constant loops, which keeps a galaxy in registers.
__attribute__((always_inline)) inline std::int64_t sum_of_usual(Words a, Words b, bool squared) {
  constexpr std::integral_constant<Index, 1> kWords;
  constexpr std::integral_constant<Index, 4> kBits;
  return squared ? sum_over_pairs(a, b, kWords, kBits, std::true_type())
                 : sum_over_pairs(a, b, kWords, kBits, std::false_type());
}

VQ_VECTORISED std::int64_t sum_with_popcount(Words a, Words b, Index words, Index bits,
                                             bool squared) {
  return words == 1 && bits == 4 ? sum_of_usual(a, b, squared)
                                 : sum_over_pairs(a, b, words, bits, squared);
}

#ifdef __x86_64__
/// With a vector popcount the compiler takes eight of `b` at a time. Other widths would be slower.
__attribute__((target("avx512f,avx512dq,avx512vl,avx512vpopcntdq"))) std::int64_t sum_with_avx512(
    Words a, Words b, bool squared) {
  return sum_of_usual(a, b, squared);
}
#endif

}  // namespace

CodeWords::CodeWords(const CodeMatrix& codes, Code also) : words_(ceil_div(codes.positions, 64)) {
  if (codes.positions > kMaxPositions) {
    fail("codes of {} positions are over the limit of {}", codes.positions, kMaxPositions);
  }
  unsigned any_bit = also | 1U;
  for (const Code code : codes.values) {
    any_bit |= code;
  }
  bits_ = std::bit_width(any_bit);
}

std::vector<std::uint64_t> CodeWords::pack(const CodeMatrix& codes) const {
  std::vector<std::uint64_t> packed(codes.rows() * width());
#pragma omp parallel for
  for (Index row = 0; row < codes.rows(); ++row) {
    for (Index plane = 0; plane < width(); ++plane) {
      const Index first = plane / bits_ * 64;
      const Index bit = plane % bits_;
      const auto part = codes.row(row).subspan(first, std::min<Index>(64, codes.positions - first));
      std::uint64_t word = 0;
      for (Index p = 0; p < std::ssize(part); ++p) {
        word |= (std::uint64_t{part[p]} >> bit & 1U) << p;
      }
      packed[row * width() + plane] = word;
    }
  }
  return packed;
}

std::int64_t CodeWords::sum(Words a, Words b, bool squared) const {
  if (a.size() > b.size()) {
    std::swap(a, b);
  }
#ifdef __x86_64__
  if (b.size() >= 16 && words_ == 1 && bits_ == 4 && __builtin_cpu_supports("avx512vpopcntdq") &&
      __builtin_cpu_supports("avx512vl")) {
    return sum_with_avx512(a, b, squared);
  }
#endif
  return sum_with_popcount(a, b, words_, bits_, squared);
}

}  // namespace vqmorph
