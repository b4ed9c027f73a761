#include "nn/network.hpp"

#include <algorithm>
#include <cmath>

namespace vqmorph {
namespace {

OperationSpec weightless_forward(Arena& arena, const Layer& layer, const FeatureMap& input,
                                 const FeatureMap& output) {
  switch (layer.kind) {
    case LayerKind::kMaxPool:
      return Pool{input.shape.size, input.shape.channels, false, input.value, output.value};
    case LayerKind::kRings:
      return RingPool{
          arena.copy_of(ring_weights(input.shape.size, layer.outputs, layer.stride, false)),
          layer.outputs, input.shape.channels, input.value, output.value};
    case LayerKind::kCentre:
      return Centre{input.shape.count(), input.value, output.value};
    case LayerKind::kNormalise:
      return Normalise{input.shape.count(), input.value, output.value};
    default:
      return Upsample{output.shape.size, output.shape.channels, input.value, output.value};
  }
}

OperationSpec weightless_backward(Arena& arena, const Layer& layer, const FeatureMap& input,
                                  const FeatureMap& output) {
  switch (layer.kind) {
    case LayerKind::kMaxPool:
      return Upsample{input.shape.size, input.shape.channels, output.gradient, input.gradient,
                      input.value};
    case LayerKind::kRings:
      return RingPool{
          arena.copy_of(ring_weights(input.shape.size, layer.outputs, layer.stride, true)),
          layer.stride * input.shape.size * input.shape.size,
          input.shape.channels,
          output.gradient,
          input.gradient,
          input.rectified ? input.value : Tensor{}};
    case LayerKind::kCentre:
      return Centre{input.shape.count(), output.gradient, input.gradient};
    case LayerKind::kNormalise:
      return Normalise{input.shape.count(), input.value, input.gradient, output.gradient};
    default:
      return Pool{output.shape.size, output.shape.channels, true, output.gradient, input.gradient};
  }
}

}  // namespace

std::vector<float> ring_weights(Index side, Index rings, Index maps, bool transposed) {
  constexpr double kOuterEdge = 0.9;  // Of the half-side.
  const Index pixels = maps * side * side;
  const double middle = static_cast<double>(side - 1) / 2;
  const double width = kOuterEdge * static_cast<double>(side) / static_cast<double>(2 * rings);
  std::vector<float> weights(rings * pixels);
  for (Index ring = 0; ring < rings; ++ring) {
    const auto weight_of = [&](Index pixel) {
      const Index y = pixel / side % side;
      const double radius =
          std::hypot(static_cast<double>(pixel % side) - middle, static_cast<double>(y) - middle);
      return std::max(0.0, 1 - std::abs(radius / width - static_cast<double>(ring) - 0.5));
    };
    double sum = 0;
    for (Index pixel = 0; pixel < pixels; ++pixel) {
      sum += weight_of(pixel);
    }
    for (Index pixel = 0; pixel < pixels; ++pixel) {
      weights[transposed ? pixel * rings + ring : ring * pixels + pixel] =
          static_cast<float>(weight_of(pixel) / sum);
    }
  }
  return weights;
}

FeatureMap make_map(Arena& arena, MapShape shape, Index batch, Dtype type, bool with_gradient) {
  const Index count = batch * shape.count();
  return {shape, arena.tensor(count, type), with_gradient ? arena.tensor(count, type) : Tensor{}};
}

Network::Network(Arena& arena, const Architecture& architecture, const Parameters& parameters,
                 const FeatureMap& input, bool trainable)
    : arena_(&arena), parameters_(&parameters) {
  const Dtype type = parameters.type();
  FeatureMap source = input;
  for (const Layer& layer : architecture.layers) {
    const Index batch = source.batch() / (layer.kind == LayerKind::kRings ? layer.stride : 1);
    Stage stage{layer, source, source,
                make_map(arena, layer.output_for(source.shape), batch, type, trainable)};
    // Pooling and upsampling keep zeros zero, so the next layer can apply the earlier ReLU's gate.
    stage.output.rectified = layer.kind == LayerKind::kMaxPool || layer.kind == LayerKind::kUpsample
                                 ? source.rectified
                                 : layer.relu;
    if (layer.kind == LayerKind::kResidualFirst) {
      stage.input.value = arena.tensor(source.value.size, type);
      stage.input.rectified = true;
    }
    source = stage.output;
    stages_.push_back(stage);
  }
}

Tensor Network::output_of(const std::string& layer) const {
  const auto stage = std::ranges::find(stages_, layer, [](const Stage& s) { return s.layer.name; });
  return stage == stages_.end() ? Tensor{} : stage->output.value;
}

void Network::add_forward(Program& program, Tensor addend) const {
  for (Index i = 0; i < std::ssize(stages_); ++i) {
    const auto& [layer, source, input, output] = stages_[i];
    if (!layer.has_weights()) {
      program.add(layer.name + "/forward", weightless_forward(*arena_, layer, input, output));
      continue;
    }
    Epilogue epilogue{.bias = parameters_->rounded(layer.name + ".bias"),
                      .add = i == 0 ? addend : Tensor(),
                      .relu = layer.relu};
    if (layer.kind == LayerKind::kResidualSecond) {
      epilogue.add = stages_[i - 1].source.value;
    }
    if (i + 1 < std::ssize(stages_) && stages_[i + 1].layer.kind == LayerKind::kResidualFirst) {
      epilogue.rectified = stages_[i + 1].input.value;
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
      program.add(layer.name + "/input_gradient",
                  weightless_backward(*arena_, layer, input, output));
      continue;
    }
    const ConvShape conv = stages_[i].conv();
    const bool transposed = layer.transposed();
    if (layer.learns) {
      program.defer(layer.name + "/bias_gradient",
                    BiasGradient{output.gradient, parameters_->gradient(layer.name + ".bias")});
      program.defer(layer.name + "/weight_gradient",
                    WeightGradient{conv, transposed ? output.gradient : input.value,
                                   transposed ? input.value : output.gradient,
                                   parameters_->gradient(layer.name + ".weight")});
    }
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
