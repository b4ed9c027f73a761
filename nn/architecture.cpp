#include "nn/architecture.hpp"

#include <fmt/format.h>

namespace vqmorph {

MapShape Layer::output_for(MapShape input) const {
  switch (kind) {
    case LayerKind::kTransposedConv:
      return {input.size * stride, outputs};
    case LayerKind::kDense:
      return {kernel, outputs / (kernel * kernel)};
    case LayerKind::kMaxPool:
      return {input.size / 2, input.channels};
    case LayerKind::kUpsample:
      return {input.size * 2, input.channels};
    case LayerKind::kRings:
      return {1, outputs * input.channels};
    case LayerKind::kCentre:
    case LayerKind::kNormalise:
      return input;
    default:
      return {input.size / stride, outputs};
  }
}

ConvShape Layer::conv_for(MapShape input, Index batch) const {
  if (kind == LayerKind::kDense) {
    return {batch, 1, input.count(), outputs, 1, 1};
  }
  const MapShape fine = transposed() ? output_for(input) : input;
  return {batch, fine.size, fine.channels, transposed() ? input.channels : outputs, kernel, stride};
}

MapShape Architecture::output() const {
  MapShape shape = input;
  for (const Layer& layer : layers) {
    shape = layer.output_for(shape);
  }
  return shape;
}

std::vector<std::pair<Layer, ConvShape>> Architecture::convolutions(Index batch) const {
  std::vector<std::pair<Layer, ConvShape>> result;
  MapShape shape = input;
  for (const Layer& layer : layers) {
    if (layer.has_weights()) {
      result.emplace_back(layer, layer.conv_for(shape, batch));
    }
    shape = layer.output_for(shape);
  }
  return result;
}

void Architecture::add_residual_stack(const std::string& prefix, Index blocks, Index width) {
  const Index channels = output().channels;
  for (Index block = 1; block <= blocks; ++block) {
    const std::string name = fmt::format("{}.residual{}", prefix, block);
    layers.push_back({name + "a", LayerKind::kResidualFirst, 3, 1, width, true});
    layers.push_back({name + "b", LayerKind::kResidualSecond, 1, 1, channels, false});
  }
  layers.back().relu = true;
}

}  // namespace vqmorph
