// Timings on zeros would flatter: a chip that toggles fewer bits runs at a higher clock.
#pragma once

#include <algorithm>
#include <vector>

#include "base/code_matrix.hpp"
#include "base/random.hpp"
#include "kernels/arena.hpp"

namespace vqmorph::bench {

/// In [-1, 1).
inline std::vector<float> random_floats(Index count) {
  static Random random(1);
  std::vector<float> values(count);
  std::ranges::generate(values, [] { return random.uniform(-1, 1); });
  return values;
}

inline Tensor random_tensor(Arena& arena, Index count, Dtype type) {
  const Tensor tensor = arena.tensor(count, type);
  write_floats(arena.backend(), tensor, random_floats(count));
  return tensor;
}

/// Of the paper's 64 positions.
inline CodeMatrix random_codes(Index rows, Index codebook) {
  Random random(2);
  CodeMatrix codes{64, std::vector<Code>(rows * 64)};
  std::ranges::generate(codes.values, [&] { return random.below(codebook); });
  return codes;
}

/// The quantiser's operands for `rows` latents of the paper's 64 numbers.
inline Quantise random_quantise(Arena& arena, Index rows, Index codebook, Dtype type) {
  constexpr Index kDim = 64;
  return {random_tensor(arena, rows * kDim, type),
          arena.copy_of(random_floats(codebook * kDim)),
          kDim,
          arena.zeros<Code>(rows),
          arena.tensor(rows * kDim, type),
          arena.zeros<float>(rows)};
}

}  // namespace vqmorph::bench
