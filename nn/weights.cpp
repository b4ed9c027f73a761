#include "nn/weights.hpp"

#include <cmath>

#include "base/random.hpp"

namespace vqmorph {
namespace {

double draw_weight(Initialiser initialiser, Index fan_in, Index fan_out, Random& random) {
  if (initialiser == Initialiser::kKeras) {
    return random.uniform(-1, 1) * std::sqrt(6 / static_cast<double>(fan_in + fan_out));
  }
  if (initialiser == Initialiser::kHe) {
    return random.normal() * std::sqrt(2 / static_cast<double>(fan_in));
  }
  double draw = random.normal();
  while (std::abs(draw) > 2) {
    draw = random.normal();
  }
  return draw / std::sqrt(fan_in);
}

}  // namespace

void add_initial_weights(Weights& weights, const Architecture& architecture,
                         Initialiser initialiser, std::uint64_t seed) {
  for (const auto& [layer, conv] : architecture.convolutions(1)) {
    const Index fan_in = conv.weight_count() / layer.outputs;
    const Index fan_out = conv.kernel * conv.kernel * layer.outputs;
    Random random(hash_combine(seed, layer.name));
    std::vector<float> values(conv.weight_count());
    for (float& value : values) {
      value = static_cast<float>(draw_weight(initialiser, fan_in, fan_out, random));
    }
    weights.push_back(
        {layer.name + ".weight", {conv.filters, conv.kernel, conv.kernel, conv.channels}, values});
    weights.push_back({layer.name + ".bias", {layer.outputs}, std::vector<float>(layer.outputs)});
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
