#pragma once

#include "pipeline/model.hpp"
#include "pipeline/training/checkpoint.hpp"

namespace vqmorph {

/// The defaults made the builtin model.
struct TeachOptions {
  Index galaxies = 600'000;  ///< To simulate. Each takes 16 KiB of memory.
  Index steps = 90'000;
  Index backbone_width = 0;  ///< If not 0, in place of the recipe's.
  std::uint64_t seed = 0;
  Compute compute{};
  Recipe recipe = default_recipe();  ///< Any that has a backbone.
  Checkpointing checkpointing{};     ///< The caller removes the file, once the model is safe.
  bool resume = false;               ///< Goes on from that file, if it is there.
};

/// A model that has seen nothing but simulations.
Model teach(const TeachOptions& options = {}, const Observer& observer = {});

}  // namespace vqmorph
