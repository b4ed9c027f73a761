#pragma once

#include "pipeline/model.hpp"

namespace vqmorph {

/// The defaults made the builtin model.
struct TeachOptions {
  Index galaxies = 300'000;  ///< To simulate. Each takes 16 KiB of memory.
  Index steps = 36'000;
  Index backbone_width = NetworkConfig().backbone_width;
  std::uint64_t seed = 0;
  Compute compute{};
};

/// A model of the default recipe that has seen nothing but simulations.
Model teach(const TeachOptions& options = {}, const Observer& observer = {});

}  // namespace vqmorph
