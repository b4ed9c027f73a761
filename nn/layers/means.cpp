// The layers that average over pixels and over a galaxy's views.
#include <algorithm>
#include <cmath>

#include "nn/layers/list.hpp"

namespace vqmorph {
namespace {

constexpr Index kMaxRings = 64;
constexpr double kOuterEdge = 0.9;  ///< Of the half-side.

/// Before it is divided by the ring's sum.
double weight_in_ring(Index side, Index rings, Index ring, Index pixel) {
  const double middle = static_cast<double>(side - 1) / 2;
  const double width = kOuterEdge * static_cast<double>(side) / static_cast<double>(2 * rings);
  const Index y = pixel / side % side;
  const double radius =
      std::hypot(static_cast<double>(pixel % side) - middle, static_cast<double>(y) - middle);
  return std::max(0.0, 1 - std::abs(radius / width - static_cast<double>(ring) - 0.5));
}

Value& mean_of(const Layer& layer, Index sources, Index channels, MapShape output) {
  return pool_by_weights(layer, layer.input(), sources, 1, channels, output, [=] {
    return std::vector<float>(sources, 1 / static_cast<float>(sources));
  });
}

}  // namespace

std::vector<float> ring_weights(Index side, Index rings, Index maps) {
  const Index pixels = maps * side * side;
  std::vector<float> weights;
  for (Index ring = 0; ring < rings; ++ring) {
    double sum = 0;
    for (Index pixel = 0; pixel < pixels; ++pixel) {
      sum += weight_in_ring(side, rings, ring, pixel);
    }
    for (Index pixel = 0; pixel < pixels; ++pixel) {
      weights.push_back(static_cast<float>(weight_in_ring(side, rings, ring, pixel) / sum));
    }
  }
  return weights;
}

Value& pool_by_weights(const Layer& layer, Value& input, Index sources, Index targets,
                       Index channels, MapShape output,
                       const std::function<std::vector<float>()>& weights) {
  Tape& tape = layer.tape;
  Value& result =
      tape.keep({output, tape.tensor(input.tensor.size / sources * targets), 1, input.learns});
  tape.forward(layer.forward(),
               RingPool{tape.constants(targets * sources, weights), targets, channels, input.tensor,
                        result.tensor},
               &result);
  const auto transposed = [=] {
    const std::vector<float> plain = weights();
    std::vector<float> turned(plain.size());
    for (Index i = 0; i < targets * sources; ++i) {
      turned[i % sources * targets + i / sources] = plain[i];
    }
    return turned;
  };
  tape.on_gradient(result, [=, &tape, &input, name = layer.backward()](Tensor gradient) {
    tape.give(input, name, [&](Tensor to) {
      return RingPool{tape.constants(targets * sources, transposed), sources, channels, gradient,
                      to};
    });
  });
  return result;
}

/// Each channel's mean in rings about the centre: one vector that a turn of the maps hardly
/// changes.
Value& rings_layer(const Layer& layer) {
  Value& input = layer.input();
  const Index rings = layer.options.whole("count", 1, kMaxRings);
  const Index side = input.shape.side;
  for (Index ring = 0; ring < rings; ++ring) {
    bool empty = true;
    for (Index pixel = 0; empty && pixel < input.shape.pixels(); ++pixel) {
      empty = weight_in_ring(side, rings, ring, pixel) == 0;
    }
    if (empty) {
      fail<InvalidOption>("a side of {} has too few pixels for {} rings", side, rings);
    }
  }
  return pool_by_weights(layer, input, input.views * input.shape.pixels(), rings,
                         input.shape.channels, {1, rings * input.shape.channels},
                         [=, views = input.views] { return ring_weights(side, rings, views); });
}

Value& global_pool_layer(const Layer& layer) {
  const Value& input = layer.input();
  return mean_of(layer, input.views * input.shape.pixels(), input.shape.channels,
                 {1, input.shape.channels});
}

/// In training a galaxy has one view, and this does nothing.
Value& mean_of_views_layer(const Layer& layer) {
  Value& input = layer.input();
  return input.views == 1 ? input : mean_of(layer, input.views, input.shape.count(), input.shape);
}

}  // namespace vqmorph
