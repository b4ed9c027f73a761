#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "kernels/conv_shape.hpp"

namespace vqmorph {

/// The side and depth of one image's square feature map.
struct MapShape {
  Index size = 0;
  Index channels = 0;

  [[nodiscard]] Index count() const { return size * size * channels; }
};

enum class LayerKind : std::uint8_t {
  kConv,
  kTransposedConv,
  /// A residual block is these two in a row: h + second(first(relu(h))). It follows a layer with
  /// weights.
  kResidualFirst,
  kResidualSecond,
  /// Fully connected. Its outputs are read as a map whose side is its `kernel`.
  kDense,
  /// From here on, no parameters. These two halve and double the map's side.
  kMaxPool,
  kUpsample,
  /// Each channel's mean in `outputs` rings about the centre, over `stride` maps in a row: one
  /// vector that a turn of the maps hardly changes.
  kRings,
  /// Subtracts the batch's mean.
  kCentre,
  /// Scales each map to a mean square of one.
  kNormalise,
};

struct Layer {
  std::string name;
  LayerKind kind = LayerKind::kConv;
  Index kernel = 1;
  Index stride = 1;
  Index outputs = 0;
  bool relu = false;
  bool learns = true;  ///< Or else keeps its first weights.

  [[nodiscard]] bool transposed() const { return kind == LayerKind::kTransposedConv; }
  [[nodiscard]] bool has_weights() const { return kind <= LayerKind::kDense; }
  [[nodiscard]] MapShape output_for(MapShape input) const;
  [[nodiscard]] ConvShape conv_for(MapShape input, Index batch) const;
};

/// A network as data: its input and its layers in order.
struct Architecture {
  MapShape input;
  std::vector<Layer> layers;

  [[nodiscard]] MapShape output() const;

  /// The layers that have weights, with their shapes.
  [[nodiscard]] std::vector<std::pair<Layer, ConvShape>> convolutions(Index batch) const;

  /// Appends `blocks` residual blocks of `width` hidden channels, and then a ReLU.
  void add_residual_stack(const std::string& prefix, Index blocks, Index width);
};

}  // namespace vqmorph
