#pragma once

#include <cstdint>

namespace vqmorph {

/// Reasons to doubt a galaxy's results, one bit each. docs/inputs.md defines them for users.
using Flags = std::int64_t;

inline constexpr Flags kMasked = 1;
inline constexpr Flags kOffEdge = 2;
inline constexpr Flags kBrighterNeighbour = 4;
inline constexpr Flags kNotLinear = 8;
inline constexpr Flags kUnreliableStructure = 16;
inline constexpr Flags kUntrusted = 32;
inline constexpr Flags kLowSurfaceBrightness = 64;

}  // namespace vqmorph
