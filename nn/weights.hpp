#pragma once

#include <cstdint>

#include "base/named_array.hpp"
#include "nn/architecture.hpp"

namespace vqmorph {

/// Appends LAYER.weight (filters x kernel x kernel x channels) and LAYER.bias for each layer.
void add_initial_weights(Weights& weights, const Architecture& architecture, std::uint64_t seed);

Index count_parameters(const Weights& weights);

}  // namespace vqmorph
