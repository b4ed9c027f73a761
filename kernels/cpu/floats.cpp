#include "kernels/cpu/floats.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace vqmorph::cpu {

VQ_VECTORISED void load(Tensor from, Index offset, Index count, float* to) {
  if (from.type == Dtype::kF32) {
    std::copy_n(static_cast<const float*>(from.data) + offset, count, to);
    return;
  }
  const auto* halves = static_cast<const std::uint16_t*>(from.data) + offset;
  for (Index i = 0; i < count; ++i) {
    to[i] = std::bit_cast<float>(std::uint32_t{halves[i]} << 16U);
  }
}

VQ_VECTORISED void store(const float* from, Index count, Tensor to, Index offset) {
  if (to.type == Dtype::kF32) {
    std::copy_n(from, count, static_cast<float*>(to.data) + offset);
    return;
  }
  constexpr std::uint32_t kNan = 0x7fc0;
  auto* halves = static_cast<std::uint16_t*>(to.data) + offset;
  for (Index i = 0; i < count; ++i) {
    const auto bits = std::bit_cast<std::uint32_t>(from[i]);
    const std::uint32_t rounded = (bits + 0x7fffU + (bits >> 16U & 1U)) >> 16U;
    halves[i] = static_cast<std::uint16_t>(std::isnan(from[i]) ? kNan : rounded);
  }
}

VQ_VECTORISED void transpose(const float* __restrict from, Index rows, Index columns,
                             float* __restrict to) {
  for (Index top = 0; top < rows; top += 8) {
    for (Index column = 0; column < columns; ++column) {
      for (Index r = 0; r < 8; ++r) {
        to[column * rows + top + r] = from[(top + r) * columns + column];
      }
    }
  }
}

}  // namespace vqmorph::cpu
