#include "nn/layers/list.hpp"

namespace vqmorph {

/// It has no operation of its own where it can be the end of the one before. Nor has it one on the
/// way back, where Tape::give applies its gate.
Value& relu_layer(const Layer& layer) {
  Tape& tape = layer.tape;
  Value& input = layer.input();
  Value& output = tape.keep({.shape = input.shape,
                             .tensor = input.tensor,
                             .views = input.views,
                             .learns = input.learns,
                             .rectified = true,
                             .before_relu = &input});
  if (input.epilogue == nullptr) {
    output.tensor = tape.tensor(input.tensor.size);
    tape.forward(layer.forward(), Pointwise{input.tensor, output.tensor, {.relu = true}}, &output);
    output.epilogue = nullptr;
    return output;
  }
  output.ready = input.ready;
  if (input.readers == 1) {
    input.epilogue->relu = true;
  } else {
    Tensor& second = input.epilogue->rectified;
    output.tensor = second = second ? second : tape.tensor(input.tensor.size);
  }
  return output;
}

}  // namespace vqmorph
