#include "nn/weights.hpp"

#include <cmath>

#include "base/random.hpp"

namespace vqmorph {
namespace {

/// The default of Sonnet, which the authors' network is built with: a normal of deviation
/// 1 / sqrt(fan in), cut at two deviations.
std::vector<float> truncated_normal(Index count, Index fan_in, Random random) {
  std::vector<float> values(count);
  for (float& value : values) {
    double draw = random.normal();
    while (std::abs(draw) > 2) {
      draw = random.normal();
    }
    value = static_cast<float>(draw / std::sqrt(fan_in));
  }
  return values;
}

}  // namespace

void add_initial_weights(Weights& weights, const Architecture& architecture, std::uint64_t seed) {
  MapShape input = architecture.input;
  for (const Layer& layer : architecture.layers) {
    const ConvShape conv = layer.conv_for(input, 1);
    weights.push_back(
        {layer.name + ".weight",
         {conv.filters, conv.kernel, conv.kernel, conv.channels},
         truncated_normal(conv.weight_count(), conv.kernel * conv.kernel * input.channels,
                          Random(mix(seed, layer.name)))});
    weights.push_back({layer.name + ".bias", {layer.outputs}, std::vector<float>(layer.outputs)});
    input = layer.output_for(input);
  }
}

Index count_parameters(const Weights& weights) {
  Index count = 0;
  for (const NamedArray& array : weights) {
    count += std::ssize(array.values);
  }
  return count;
}

}  // namespace vqmorph
