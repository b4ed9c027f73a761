// The layers that have several inputs.
#include <algorithm>

#include "nn/layers/list.hpp"

namespace vqmorph {
namespace {

Value& add_two(const Layer& layer, Value& first, Value& second) {
  if (first.shape != second.shape) {
    fail<InvalidOption>("it cannot add maps of {} and {}", first.shape.text(), second.shape.text());
  }
  Tape& tape = layer.tape;
  const Value& later = second.ready > first.ready ? second : first;
  const Value& earlier = second.ready > first.ready ? first : second;
  Value& sum = tape.keep({first.shape, later.tensor, first.views, first.learns || second.learns});
  if (later.epilogue != nullptr && !later.epilogue->add && later.readers == 1 &&
      earlier.ready < later.ready) {
    later.epilogue->add = earlier.tensor;
    sum.epilogue = later.epilogue;
    sum.ready = later.ready;
  } else {
    sum.tensor = tape.tensor(later.tensor.size);
    tape.forward(layer.forward(), Pointwise{later.tensor, sum.tensor, {.add = earlier.tensor}},
                 &sum);
  }
  tape.on_gradient(sum, [&, name = layer.backward()](Tensor gradient) {
    tape.give(first, name, gradient);
    tape.give(second, name, gradient);
  });
  return sum;
}

Value& concatenate_two(const Layer& layer, Value& first, Value& second) {
  Tape& tape = layer.tape;
  const Index left = first.shape.channels;
  const Index right = second.shape.channels;
  Value& both = tape.result({first.shape.side, left + right}, first);
  both.learns = first.learns || second.learns;
  tape.forward(layer.forward(), Concatenate{left, right, first.tensor, second.tensor, both.tensor},
               &both);
  tape.on_gradient(both, [&, left, right, name = layer.backward()](Tensor gradient) {
    tape.give(first, name,
              [&](Tensor to) { return Concatenate{left, right, to, {}, gradient, true}; });
    tape.give(second, name,
              [&](Tensor to) { return Concatenate{left, right, {}, to, gradient, true}; });
  });
  return both;
}

/// The inputs, of which there must be at least two. A vector is copied to every pixel of the
/// others' maps, and of each of their views.
std::vector<Value*> inputs_alike(const Layer& layer) {
  if (layer.inputs.size() < 2) {
    fail<InvalidOption>("it needs 'from' to name at least two inputs, as in [-1, -3]");
  }
  const Value& largest = *std::ranges::max(
      layer.inputs, {}, [](const Value* input) { return input->shape.pixels() * input->views; });
  const Index pixels = largest.shape.pixels() * largest.views;
  std::vector<Value*> inputs;
  for (Value* given : layer.inputs) {
    Value* input = &layer.tape.rounded(*given);
    if (const Index channels = input->shape.channels;
        pixels > 1 && input->shape.side == 1 && input->views == 1) {
      input = &pool_by_weights(layer, *input, 1, pixels, channels, {largest.shape.side, channels},
                               [=] { return std::vector<float>(pixels, 1); });
      input->views = largest.views;
    }
    if (input->shape.side != largest.shape.side) {
      fail<InvalidOption>("its inputs, of {} and {}, differ in side", largest.shape.text(),
                          input->shape.text());
    }
    if (input->views != largest.views) {
      fail<InvalidOption>("one of its inputs has a map for each view, and another has not");
    }
    inputs.push_back(input);
  }
  return inputs;
}

Value& join(const Layer& layer, Value& (*two)(const Layer&, Value&, Value&)) {
  const std::vector<Value*> inputs = inputs_alike(layer);
  Value* result = inputs.front();
  for (Value* next : std::span(inputs).subspan(1)) {
    result = &two(layer, *result, *next);
  }
  return *result;
}

}  // namespace

Value& add_layer(const Layer& layer) { return join(layer, add_two); }

Value& concatenate_layer(const Layer& layer) { return join(layer, concatenate_two); }

}  // namespace vqmorph
