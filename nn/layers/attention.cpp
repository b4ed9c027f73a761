// Multi-head self-attention (Vaswani et al. 2017), whose tokens are the pixels of a map.
#include "nn/layers/list.hpp"

namespace vqmorph {

Value& attention_layer(const Layer& layer) {
  constexpr Index kMaxTokenSide = 32;
  Tape& tape = layer.tape;
  Value& input = layer.input();
  const Index side = input.shape.side;
  const Index channels = input.shape.channels;
  const Index heads = layer.options.whole("heads", 1, kMaxChannels, "1");
  if (channels % heads != 0) {
    fail<InvalidOption>("its input's {} channels do not make {} equal heads", channels, heads);
  }
  if (side > kMaxTokenSide) {
    fail<InvalidOption>("its input's side is {}, over the limit of {}", side, kMaxTokenSide);
  }
  const auto project = [&](const char* part, Value& from, Index outputs) -> Value& {
    return convolve(layer, layer.name + part, from, {from.batch(), side, channels, outputs, 1, 1},
                    false, {side, outputs});
  };
  Value& triples = project(".qkv", input, 3 * channels);
  Value& mixed = tape.result(input.shape, triples);
  const Attend op{side * side, heads, channels / heads, triples.tensor, mixed.tensor};
  tape.forward(layer.forward(), op, &mixed);
  tape.on_gradient(mixed, [&, op, name = layer.backward()](Tensor gradient) {
    tape.give(triples, name, [&](Tensor to) {
      return Attend{op.tokens, op.heads, op.depth, op.input, to, gradient};
    });
  });
  return project(".out", mixed, channels);
}

}  // namespace vqmorph
