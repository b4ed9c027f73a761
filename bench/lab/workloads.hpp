// The lab makes up no operands. It runs real work, and stops at each operation to try its variants.
#pragma once

#include "kernels/backend.hpp"
#include "pipeline/recipe.hpp"

namespace vqmorph::lab {

/// An operation whose turn has come, with its operands in place.
struct Case {
  std::string where;  ///< Such as train/encoder.down2/forward.
  OperationSpec spec;
  Operation shipped;
};

struct Workloads {
  Recipe recipe;
  Dtype type = Dtype::kF32;
  Index galaxies = 4096;  ///< To cluster.
  Index images = 64;      ///< To standardise and measure.
  Index latents = 2048;   ///< To quantise with each of the codebooks.
  std::vector<Index> codebooks{16, 64, 256, 1024, 4096};
};

/// A step can be taken this many times in a Case or a whole.
inline constexpr Index kMaxRuns = 20'000;

/// Runs a step of the recipe's training and a batch of its encoding, prepares simulated images,
/// links random codes, and quantises and compares them with each codebook. `visit` must leave the
/// operands as it found them.
void for_each_case(const std::shared_ptr<Backend>& backend, const Workloads& work,
                   const std::function<void(const Case&)>& visit);

/// Whole jobs, made only if they are `wanted`: a step, and Ward trees. `visit` is told their names.
void for_each_whole(Backend& backend, const Workloads& work,
                    const std::function<bool(const std::string&)>& wanted,
                    const std::function<void(const std::string&, const Operation&)>& visit);

}  // namespace vqmorph::lab
