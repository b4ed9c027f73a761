#pragma once

#include <cstdint>
#include <string>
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
  /// A residual block is these two in a row: h + second(first(relu(h))).
  kResidualFirst,
  kResidualSecond,
};

struct Layer {
  std::string name;
  LayerKind kind = LayerKind::kConv;
  Index kernel = 1;
  Index stride = 1;
  Index outputs = 0;
  bool relu = false;

  [[nodiscard]] bool transposed() const { return kind == LayerKind::kTransposedConv; }
  [[nodiscard]] MapShape output_for(MapShape input) const;
  [[nodiscard]] ConvShape conv_for(MapShape input, Index batch) const;
};

/// A network as data: its input and its layers in order.
struct Architecture {
  MapShape input;
  std::vector<Layer> layers;

  [[nodiscard]] MapShape output() const;

  /// Appends `blocks` residual blocks of `width` hidden channels, and then a ReLU.
  void add_residual_stack(const std::string& prefix, Index blocks, Index width);
};

}  // namespace vqmorph
