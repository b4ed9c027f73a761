#include "vq/test_examples.hpp"

#include <algorithm>
#include <cmath>

#include "vq/outline.hpp"

namespace vqmorph {

TestExamples::TestExamples(const NetworkConfig& network, Index count, bool with_targets,
                           Random& random)
    : numbers(count * network.numbers.size()),
      targets(with_targets ? count * network.outputs.size() : 0) {
  const StampShape shape = network.stamp;
  const auto side = static_cast<double>(shape.side);
  for (Index i = 0; i < count; ++i) {
    const double centre_x = side * random.uniform(0.3, 0.7);
    const double centre_y = side * random.uniform(0.3, 0.7);
    const double radius = random.uniform(4, 20);
    for (int y = 0; y < shape.side; ++y) {
      for (int x = 0; x < shape.side; ++x) {
        const double light = std::exp(-std::hypot(x - centre_x, y - centre_y) / radius);
        for (Index band = 0; band < shape.bands; ++band) {
          stamps.push_back(static_cast<float>(light + random.uniform(0, 0.2)));
        }
      }
    }
  }
  for (std::vector<float>* others : {&numbers, &targets}) {
    std::ranges::generate(*others, [&] { return static_cast<float>(random.uniform()); });
  }
}

Weights test_weights(const NetworkConfig& network, Random& random) {
  Weights weights = initial_weights(network, random.bits());
  for (NamedArray& array : weights) {
    for (float& value : array.values) {
      const double wanted = value + (array.shape.size() == 1 ? random.uniform(-0.05, 0.1) : 0);
      const double step = std::ldexp(1.0, std::max(std::ilogb(wanted), -14) - 7);
      value = static_cast<float>(std::round(wanted / step) * step);
    }
  }
  return weights;
}

}  // namespace vqmorph
