#include "kernels/cpu/hamming.hpp"

#include <algorithm>

#include "kernels/cpu/plans.hpp"

namespace vqmorph::cpu {
namespace {

void hamming_portable(const BitPlanes& op, Index galaxy, Index first, Index last,
                      std::uint8_t* distances) {
  for (Index column = first; column < last; ++column) {
    distances[column - first] = static_cast<std::uint8_t>(hamming_distance(op, galaxy, column));
  }
}

}  // namespace

std::vector<HammingKernel> hamming_kernels() {
  std::vector<HammingKernel> kernels;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vpopcntdq") && __builtin_cpu_supports("avx512vbmi")) {
    kernels.push_back({"avx512", hamming_avx512});
  }
  if (__builtin_cpu_supports("avx2")) {
    kernels.push_back({"avx2", hamming_avx2});
  }
#endif
  kernels.push_back({"portable", hamming_portable});
  return kernels;
}

Operation plan(const Hamming& op, HammingRow kernel) {
  return [op, kernel] {
    // The planes of a strip of columns stay in the first-level cache while a band of rows passes.
    constexpr Index kBand = 32;
    constexpr Index kStrip = 768;
#pragma omp parallel for
    for (Index top = 0; top < op.rows; top += kBand) {
      for (Index first = 0; first < op.columns; first += kStrip) {
        for (Index row = top; row < std::min(top + kBand, op.rows); ++row) {
          kernel(op, op.first_row + row, first, std::min(first + kStrip, op.columns),
                 op.distances.data + row * op.columns + first);
        }
      }
    }
  };
}

Operation plan(const Hamming& op) { return plan(op, hamming_kernels().front().row); }

}  // namespace vqmorph::cpu
