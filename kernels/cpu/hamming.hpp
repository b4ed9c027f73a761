#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "kernels/backend.hpp"

namespace vqmorph::cpu {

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
