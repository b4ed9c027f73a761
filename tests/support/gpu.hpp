#pragma once

#include <cstdlib>

namespace vqmorph::test {

/// scripts/gpu-check sets this, which makes a test that finds no GPU fail instead of skipping.
inline bool gpu_required() { return std::getenv("VQMORPH_REQUIRE_GPU") != nullptr; }

}  // namespace vqmorph::test
