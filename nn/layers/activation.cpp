#include "nn/layers/list.hpp"

namespace vqmorph {
namespace {

Value& activate(const Layer& layer, Activate::Kind kind) {
  Tape& tape = layer.tape;
  Value& input = layer.input();
  Value& output = tape.result(input.shape, input);
  tape.forward(layer.forward(), Activate{kind, input.tensor, output.tensor}, &output);
  tape.on_gradient(output, [&, kind, name = layer.backward()](Tensor gradient) {
    tape.give(input, name, [&](Tensor to) { return Activate{kind, input.tensor, to, gradient}; });
  });
  return output;
}

}  // namespace

Value& gelu_layer(const Layer& layer) { return activate(layer, Activate::Kind::kGelu); }

Value& silu_layer(const Layer& layer) { return activate(layer, Activate::Kind::kSilu); }

}  // namespace vqmorph
