#include <cmath>

#include "base/random.hpp"
#include "nn/layers/list.hpp"

namespace vqmorph {
namespace {

constexpr Index kMaxKernel = 64;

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

Value& convolve(const Layer& layer, const std::string& name, Value& input, ConvShape shape,
                bool transposed, MapShape output) {
  Tape& tape = layer.tape;
  const bool learns = layer.learns();
  const Index outputs = transposed ? shape.channels : shape.filters;
  const auto fill = [=, how = layer.initialiser](std::span<float> values, std::uint64_t seed) {
    Random random(hash_combine(seed, name));
    for (float& value : values) {
      value = static_cast<float>(draw_weight(how, shape.weight_count() / outputs,
                                             shape.kernel * shape.kernel * outputs, random));
    }
  };
  const Parameter weights =
      tape.parameter({name + ".weight",
                      {shape.filters, shape.kernel, shape.kernel, shape.channels},
                      fill,
                      learns});
  const Parameter bias = tape.parameter({name + ".bias", {outputs}, {}, learns});
  Value& source = shape.is_of_image() && !transposed ? input : tape.rounded(input);
  Value& result = tape.result(output, source);
  result.learns = result.learns || learns;
  tape.forward(name + "/forward",
               Convolve{shape,
                        transposed,
                        source.tensor,
                        weights.rounded,
                        result.tensor,
                        {.bias = bias.rounded},
                        layer.mode == Mode::kEncoding},
               &result);
  tape.on_gradient(result, [=, &tape, &source](Tensor gradient) {
    if (learns) {
      tape.defer(name + "/bias_gradient", BiasGradient{gradient, bias.gradient});
      tape.defer(name + "/weight_gradient",
                 WeightGradient{shape, transposed ? gradient : source.tensor,
                                transposed ? source.tensor : gradient, weights.gradient});
    }
    tape.give(source, name + "/input_gradient", [&](Tensor to) {
      return Convolve{shape, !transposed, gradient, weights.rounded, to};
    });
  });
  return result;
}

Value& conv_layer(const Layer& layer) {
  Value& input = layer.raw_input();
  const Index channels = layer.options.whole("channels", 1, kMaxChannels);
  const Index kernel = layer.options.whole("kernel", 1, kMaxKernel);
  const Index stride = layer.options.whole("stride", 1, kMaxKernel, "1");
  const Index side = input.shape.side;
  if (side % stride != 0) {
    fail<InvalidOption>("its stride, {}, does not divide its input's side, {}", stride, side);
  }
  return convolve(layer, layer.name, input,
                  {input.batch(), side, input.shape.channels, channels, kernel, stride}, false,
                  {side / stride, channels});
}

Value& transposed_conv_layer(const Layer& layer) {
  Value& input = layer.input();
  const Index channels = layer.options.whole("channels", 1, kMaxChannels);
  const Index kernel = layer.options.whole("kernel", 1, kMaxKernel);
  const Index stride = layer.options.whole("stride", 1, kMaxKernel, "1");
  const Index side = input.shape.side * stride;
  return convolve(layer, layer.name, input,
                  {input.batch(), side, channels, input.shape.channels, kernel, stride}, true,
                  {side, channels});
}

/// Its outputs are read as a map of the given side.
Value& dense_layer(const Layer& layer) {
  Value& input = layer.input();
  const MapShape output{layer.options.whole("side", 1, kMaxSide, "1"),
                        layer.options.whole("channels", 1, kMaxChannels)};
  Value& result =
      convolve(layer, layer.name, input,
               {input.batch(), 1, input.shape.count(), output.count(), 1, 1}, false, output);
  result.dense = layer.name;
  return result;
}

}  // namespace vqmorph
