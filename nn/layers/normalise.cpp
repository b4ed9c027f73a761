// The layers that normalise with no weights.
#include "nn/layers/list.hpp"

namespace vqmorph {

Value& normalise_rows(Tape& tape, const std::string& name, Value& input, Normalise how) {
  Value& output = tape.result(input.shape, input);
  how.input = input.tensor;
  how.output = output.tensor;
  tape.forward(name + "/forward", how, &output);
  tape.on_gradient(output, [&, name, how](Tensor gradient) {
    tape.give(input, name + "/input_gradient", [&](Tensor to) {
      return Normalise{how.length, how.input, to, gradient, how.gain, how.epsilon};
    });
  });
  return output;
}

/// Scales each map to a mean square of one.
Value& normalise_layer(const Layer& layer) {
  Value& input = layer.input();
  return normalise_rows(layer.tape, layer.name, input, {input.shape.count(), {}, {}});
}

/// Subtracts each batch's mean in training. Afterwards the bias of the layer before must do that.
Value& centre_layer(const Layer& layer) {
  Tape& tape = layer.tape;
  Value& input = layer.input();
  if (input.dense.empty() || input.readers > 1) {
    fail<InvalidOption>(
        "it must be all that reads a dense layer with no activation, whose bias will hold the "
        "mean; "
        "use batch_norm elsewhere");
  }
  tape.centred.emplace_back(input.dense, input.tensor);
  if (layer.mode != Mode::kTraining) {
    input.epilogue = nullptr;
    return input;
  }
  const Index length = input.shape.count();
  Value& output = tape.result(input.shape, input);
  tape.forward(layer.forward(), Centre{length, input.tensor, output.tensor}, &output);
  tape.on_gradient(output, [&, length, name = layer.backward()](Tensor gradient) {
    tape.give(input, name, [&](Tensor to) { return Centre{length, gradient, to}; });
  });
  return output;
}

}  // namespace vqmorph
