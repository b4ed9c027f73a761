#pragma once

#include <cstdint>

namespace vqmorph::cpu {

/// Copies the keys that are not 0 to `kept` and, unless `places` is null, `first` plus the index of
/// each to that. Gives their number. `count` is a multiple of 16, and both results need room for 16
/// more than are kept.
int compress(const std::uint32_t* keys, int count, int first, std::uint32_t* kept, int* places);

}  // namespace vqmorph::cpu
