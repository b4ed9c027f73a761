// The layers that halve and double a map's side.
#include "nn/layers/list.hpp"

namespace vqmorph {
namespace {

Value& halve(const Layer& layer, bool mean) {
  Tape& tape = layer.tape;
  Value& input = layer.input();
  const Index side = input.shape.side;
  const Index channels = input.shape.channels;
  if (side % 2 != 0) {
    fail<InvalidOption>("it cannot halve a side of {}", side);
  }
  const float scale = mean ? 0.25F : 1;
  Value& output = tape.result({side / 2, channels}, input);
  // A maximum keeps zeros zero, so the next layer can apply the earlier ReLU's gate.
  output.rectified = input.rectified && !mean;
  tape.forward(layer.forward(), Pool{side, channels, mean, input.tensor, output.tensor, scale},
               &output);
  tape.on_gradient(output, [=, &tape, &input, name = layer.backward()](Tensor gradient) {
    const Tensor winners = mean ? Tensor() : input.tensor;
    tape.give(
        input, name,
        [&](Tensor to) { return Upsample{side, channels, gradient, to, winners, scale}; }, !mean);
  });
  return output;
}

}  // namespace

Value& max_pool_layer(const Layer& layer) { return halve(layer, false); }

Value& average_pool_layer(const Layer& layer) { return halve(layer, true); }

Value& upsample_layer(const Layer& layer) {
  Tape& tape = layer.tape;
  Value& input = layer.input();
  const MapShape fine{2 * input.shape.side, input.shape.channels};
  Value& output = tape.result(fine, input);
  output.rectified = input.rectified;
  tape.forward(layer.forward(), Upsample{fine.side, fine.channels, input.tensor, output.tensor},
               &output);
  tape.on_gradient(output, [&, fine, name = layer.backward()](Tensor gradient) {
    tape.give(
        input, name, [&](Tensor to) { return Pool{fine.side, fine.channels, true, gradient, to}; },
        true);
  });
  return output;
}

}  // namespace vqmorph
