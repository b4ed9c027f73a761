// Moves maps and weights to and from Winograd's points. A convolution of stride 2 is one of stride
// 1 with half the taps, over a fine map whose 2x2 pixels are read as one of four times the depth.
#pragma once

#include "kernels/conv_shape.hpp"
#include "kernels/cpu/epilogue.hpp"
#include "kernels/cpu/winograd/kernels.hpp"

namespace vqmorph::cpu::winograd {

/// A matrix for each point, stored as panels of columns.
struct Stack {
  float* data = nullptr;
  Index point = 0;  ///< Floats from one matrix to the next,
  Index row = 0;    ///< from one row to the next,
  Index panel = 0;  ///< and from one panel to the next.
};

/// The images that pass through the points together.
struct Images {
  Index first = 0;
  Index count = 0;
};

/// Maps become a row for each tile: `depth` columns for the fine map, `filters` for the coarse.
/// The methods that take a Stack share their work among the threads of a parallel region.
class Tiling {
 public:
  static bool fits(const ConvShape& shape, const Kernels& kernels);

  /// Whether the transforms magnify rounding some hundredfold, and not tenfold.
  static bool is_wide(const ConvShape& shape) { return shape.kernel / shape.stride > 3; }

  Tiling(const ConvShape& shape, const Kernels& kernels);

  [[nodiscard]] const Kernels& kernels() const { return *kernels_; }
  [[nodiscard]] Index points() const { return window_ * window_; }
  [[nodiscard]] Index tiles_an_image() const { return across_ * across_; }
  [[nodiscard]] Index depth() const { return shape_.stride * run_; }
  [[nodiscard]] Index filters() const { return shape_.filters; }

  void read_fine(Tensor map, Images images, const Stack& to) const;
  void read_coarse(Tensor map, Images images, const Stack& to) const;
  /// The transposes of those two.
  void write_fine(const Stack& from, Images images, const EpilogueWriter& finish) const;
  void write_coarse(const Stack& from, Images images, const EpilogueWriter& finish) const;

  /// As filters x depth, or as depth x filters.
  void read_weights(Tensor weights, const Stack& to) const;
  void read_weights_transposed(Tensor weights, const Stack& to) const;
  /// The transpose of read_weights.
  void write_weights(const Stack& from, float* gradient) const;

 private:
  /// The cells of a row of a stack, from a column on.
  [[nodiscard]] Grids cells(const Stack& stack, Index row, Index column) const;
  /// Calls visit(tile of the canvas, its cells in the stack) from left to right, top to bottom.
  void each_fine_tile(float* canvas, const Stack& stack, Index image, Index phase,
                      auto visit) const;
  /// The taps of one filter that meet the fine map's rows of one phase.
  [[nodiscard]] Grids taps_of(float* filter, Index phase) const;

  ConvShape shape_;
  const Kernels* kernels_;
  Transforms transforms_;
  Index window_;  ///< The side of a tile of the fine map, which is also the points on a side.
  Index across_;  ///< Tiles across a map.
  Index run_;     ///< Floats in `stride` neighbouring fine pixels.
  Index side_;    ///< Of a canvas: the padded fine map's rows of one phase, in runs.
};

}  // namespace vqmorph::cpu::winograd
