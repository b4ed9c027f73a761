#pragma once

#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

#include "kernels/backend.hpp"

namespace vqmorph::cpu {

/// Between two galaxies.
inline int hamming_distance(const BitPlanes& codes, Index a, Index b) {
  int count = 0;
  const std::uint64_t* plane = codes.planes.data;
  for (Index word = 0; word < codes.words; ++word) {
    std::uint64_t differs = 0;
    for (Index bit = 0; bit < codes.bits; ++bit, plane += codes.stride) {
      differs |= plane[a] ^ plane[b];
    }
    count += std::popcount(differs);
  }
  return count;
}

/// Writes the distances from one galaxy to those in [first, last), which is whole blocks, from
/// distances[0] on.
using HammingRow = void (*)(const BitPlanes& op, Index galaxy, Index first, Index last,
                            std::uint8_t* distances);

struct HammingKernel {
  std::string_view name;
  HammingRow row;
};

/// The kernels that this processor can run, fastest first.
std::vector<HammingKernel> hamming_kernels();

Operation plan(const Hamming& op, HammingRow kernel);

void hamming_avx512(const BitPlanes& op, Index galaxy, Index first, Index last,
                    std::uint8_t* distances);
void hamming_avx2(const BitPlanes& op, Index galaxy, Index first, Index last,
                  std::uint8_t* distances);

}  // namespace vqmorph::cpu
