#pragma once

#include <cstdint>

// Marks arithmetic that the CPU and CUDA back ends share, so that they cannot drift apart.
#ifdef __CUDACC__
#define VQ_HOST_DEVICE __host__ __device__
#else
#define VQ_HOST_DEVICE
#endif

namespace vqmorph {

/// Sizes and offsets: signed, and wide enough for a pixel of the billionth galaxy.
using Index = std::int64_t;

/// The number of a codebook vector.
using Code = std::uint16_t;

/// Rows [first, last). By default all that there are.
struct Range {
  Index first = 0;
  Index last = INT64_MAX;

  [[nodiscard]] constexpr Index count() const { return last - first; }
  [[nodiscard]] constexpr Range within(Index rows) const {
    return {first < rows ? first : rows, last < rows ? last : rows};
  }
};

VQ_HOST_DEVICE constexpr Index ceil_div(Index value, Index step) {
  return (value + step - 1) / step;
}

VQ_HOST_DEVICE constexpr Index round_up(Index value, Index step) {
  return ceil_div(value, step) * step;
}

}  // namespace vqmorph
