#pragma once

#include "pipeline/recipe.hpp"

namespace vqmorph {

/// Prepares and measures a few simulated galaxies on a GPU, and throws if that fails or if a result
/// differs from the CPU's.
void check_preparing(Backend& gpu, const Recipe& recipe);

}  // namespace vqmorph
