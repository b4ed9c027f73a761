// Group normalisation (Wu and He 2018) and batch normalisation (Ioffe and Szegedy 2015).
#include <algorithm>

#include "nn/layers/list.hpp"

namespace vqmorph {
namespace {

void fill_with_ones(std::span<float> values, std::uint64_t /*seed*/) {
  std::ranges::fill(values, 1);
}

/// With no groups, over the batch.
Value& normalise_channels(const Layer& layer, Index groups) {
  Tape& tape = layer.tape;
  Value& input = layer.input();
  const bool learns = layer.learns();
  const std::vector shape{input.shape.channels};
  const Parameter scale = tape.parameter({layer.name + ".weight", shape, fill_with_ones, learns});
  const Parameter shift = tape.parameter({layer.name + ".bias", shape, {}, learns});
  Value& output = tape.result(input.shape, input);
  NormaliseChannels op{input.shape.pixels(), groups,       scale.master,
                       shift.master,         input.tensor, output.tensor};
  // The running statistics move in the backward pass, so that validation leaves them alone.
  const bool keeps_statistics = groups == 0 && layer.mode == Mode::kTraining;
  if (groups == 0) {
    op.running_mean = tape.parameter({layer.name + ".running_mean", shape, {}, false}).master;
    op.running_variance =
        tape.parameter({layer.name + ".running_variance", shape, fill_with_ones, false}).master;
    op.fixed = !keeps_statistics;
  }
  output.learns = output.learns || learns || keeps_statistics;
  tape.forward(layer.forward(), op, &output);
  tape.on_gradient(output, [=, &tape, &input, name = layer.name](Tensor gradient) mutable {
    op.gradient = gradient;
    op.output = tape.tensor(gradient.size);
    op.scale_gradients = tape.zeros<float>(gradient.size / op.pixels);
    op.shift_gradients = tape.zeros<float>(gradient.size / op.pixels);
    tape.backward(name + "/input_gradient", op);
    tape.give(input, name + "/input_gradient", op.output);
    if (learns) {
      tape.defer(name + "/weight_gradient",
                 BiasGradient{as_tensor(op.scale_gradients), scale.gradient});
      tape.defer(name + "/bias_gradient",
                 BiasGradient{as_tensor(op.shift_gradients), shift.gradient});
    }
  });
  return output;
}

}  // namespace

Value& group_norm_layer(const Layer& layer) {
  const Index channels = layer.input().shape.channels;
  const Index groups = layer.options.whole("groups", 1, kMaxChannels);
  if (channels % groups != 0) {
    fail<InvalidOption>("its input's {} channels do not make {} equal groups", channels, groups);
  }
  return normalise_channels(layer, groups);
}

Value& batch_norm_layer(const Layer& layer) { return normalise_channels(layer, 0); }

}  // namespace vqmorph
