#include "nn/network.hpp"

namespace vqmorph {
namespace {

OperationSpec resize_forward(LayerKind kind, const FeatureMap& input, const FeatureMap& output) {
  if (kind == LayerKind::kMaxPool) {
    return Pool{input.shape.size, input.shape.channels, false, input.value, output.value};
  }
  return Spread{output.shape.size, output.shape.channels, input.value, output.value};
}

OperationSpec resize_backward(LayerKind kind, const FeatureMap& input, const FeatureMap& output) {
  if (kind == LayerKind::kMaxPool) {
    return Spread{input.shape.size, input.shape.channels, output.gradient, input.gradient,
                  input.value};
  }
  return Pool{output.shape.size, output.shape.channels, true, output.gradient, input.gradient};
}

}  // namespace

FeatureMap make_map(Arena& arena, MapShape shape, Index batch, Dtype type, bool with_gradient) {
  const Index count = batch * shape.count();
  return {shape, arena.tensor(count, type), with_gradient ? arena.tensor(count, type) : Tensor{}};
}

Network::Network(Arena& arena, const Architecture& architecture, const Parameters& parameters,
                 const FeatureMap& input, bool trainable)
    : parameters_(&parameters) {
  const Dtype type = input.value.type;
  FeatureMap source = input;
  for (const Layer& layer : architecture.layers) {
    Stage stage{layer, source, source,
                make_map(arena, layer.output_for(source.shape), input.batch(), type, trainable)};
    // Pooling and upsampling keep zeros zero, so the next layer can apply the earlier ReLU's gate.
    stage.output.rectified = layer.has_weights() ? layer.relu : source.rectified;
    if (layer.kind == LayerKind::kResidualFirst) {
      stage.input.value = arena.tensor(source.value.size, type);
      stage.input.rectified = true;
    }
    source = stage.output;
    stages_.push_back(stage);
  }
}

void Network::add_forward(Program& program) const {
  for (Index i = 0; i < std::ssize(stages_); ++i) {
    const auto& [layer, source, input, output] = stages_[i];
    if (!layer.has_weights()) {
      program.add(layer.name + "/forward", resize_forward(layer.kind, input, output));
      continue;
    }
    Epilogue epilogue{.bias = parameters_->rounded(layer.name + ".bias"), .relu = layer.relu};
    if (layer.kind == LayerKind::kResidualFirst) {
      program.add(layer.name + "/relu", Pointwise{source.value, input.value, {.relu = true}});
    } else if (layer.kind == LayerKind::kResidualSecond) {
      epilogue.add = stages_[i - 1].source.value;
    }
    program.add(layer.name + "/forward",
                Convolve{stages_[i].conv(), layer.transposed(), input.value,
                         parameters_->rounded(layer.name + ".weight"), output.value, epilogue,
                         !output.gradient});
  }
}

void Network::add_backward(Program& program) const {
  for (Index i = std::ssize(stages_) - 1; i >= 0; --i) {
    const auto& [layer, source, input, output] = stages_[i];
    if (!layer.has_weights()) {
      program.add(layer.name + "/input_gradient", resize_backward(layer.kind, input, output));
      continue;
    }
    const ConvShape conv = stages_[i].conv();
    const bool transposed = layer.transposed();
    program.add(layer.name + "/bias_gradient",
                BiasGradient{output.gradient, parameters_->gradient(layer.name + ".bias")});
    program.add(layer.name + "/weight_gradient",
                WeightGradient{conv, transposed ? output.gradient : input.value,
                               transposed ? input.value : output.gradient,
                               parameters_->gradient(layer.name + ".weight")});
    if (!input.gradient) {
      continue;
    }
    Epilogue epilogue{.gate = input.rectified ? input.value : Tensor{}};
    if (layer.kind == LayerKind::kResidualFirst) {
      epilogue.add = stages_[i + 1].output.gradient;  // The path round the block.
    }
    program.add(layer.name + "/input_gradient",
                Convolve{conv, !transposed, output.gradient,
                         parameters_->rounded(layer.name + ".weight"), input.gradient, epilogue});
  }
}

}  // namespace vqmorph
