#pragma once

#include <cstdint>

#include "base/named_array.hpp"
#include "nn/architecture.hpp"

namespace vqmorph {

/// The paper's models start as they do in the libraries that its authors used.
enum class Initialiser : std::uint8_t {
  kSonnet,  ///< A normal of deviation 1 / sqrt(fan in), cut at two deviations.
  kKeras,   ///< Uniform within sqrt(6 / (fan in + fan out)).
  kHe,  ///< A normal of deviation sqrt(2 / fan in), which keeps the signal's size through ReLUs.
};

/// Appends LAYER.weight (filters x kernel x kernel x channels) and LAYER.bias for each layer.
void add_initial_weights(Weights& weights, const Architecture& architecture,
                         Initialiser initialiser, std::uint64_t seed);

Index count_parameters(const Weights& weights);

}  // namespace vqmorph
