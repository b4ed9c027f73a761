#pragma once

#include <vector>

#include "nn/architecture.hpp"
#include "nn/parameters.hpp"
#include "nn/program.hpp"

namespace vqmorph {

/// A batch of feature maps, with room for their gradient if one is wanted.
struct FeatureMap {
  MapShape shape;
  Tensor value;
  /// By the value before its ReLU, if it has one: whichever layer writes it applies the gate.
  Tensor gradient{};
  bool rectified = false;

  [[nodiscard]] Index batch() const { return value.size / shape.count(); }
};

FeatureMap make_map(Arena& arena, MapShape shape, Index batch, Dtype type, bool with_gradient);

/// Rings x the pixels of `maps` maps, or its transpose. A ring's weights sum to one, and fall off
/// linearly to its neighbours' radii.
std::vector<float> ring_weights(Index side, Index rings, Index maps, bool transposed);

/// An architecture's activations on a back end, and its forward and hand-written backward passes.
class Network {
 public:
  /// Unless it is `trainable`, the parameters must not change once its passes are planned.
  Network(Arena& arena, const Architecture& architecture, const Parameters& parameters,
          const FeatureMap& input, bool trainable);

  [[nodiscard]] const FeatureMap& output() const { return stages_.back().output; }

  /// Empty if no layer has this name.
  [[nodiscard]] Tensor output_of(const std::string& layer) const;

  /// `addend`, if given, is added to the output of the first layer.
  void add_forward(Program& program, Tensor addend = {}) const;
  /// From the output's gradient to the parameters', and to the input's if it has room for one. The
  /// parameters' are deferred, so the caller must join.
  void add_backward(Program& program) const;

 private:
  struct Stage {
    Layer layer;
    FeatureMap source;  ///< The previous layer's output.
    FeatureMap input;   ///< The same, or its ReLU where a residual block opens.
    FeatureMap output;

    [[nodiscard]] ConvShape conv() const { return layer.conv_for(input.shape, input.batch()); }
  };

  Arena* arena_;
  const Parameters* parameters_;
  std::vector<Stage> stages_;
};

}  // namespace vqmorph
