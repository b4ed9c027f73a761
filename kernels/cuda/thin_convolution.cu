// One launch does the product and the whole epilogue. The libraries would need a second for a
// ReLU's gate, and a third to unfold an image.
#include "kernels/cuda/thin_convolution.hpp"

#include "kernels/cuda/epilogue.cuh"
#include "kernels/cuda/tile_product.cuh"

namespace vqmorph::cuda {
namespace {

struct Product {
  Matrix input;
  Matrix weights;  ///< A row for each filter.
  bool transposed;
  Matrix output;
  Epilogue epilogue;
};

/// The grid is the output's tiles: rows by columns.
__global__ void product_kernel(Product p) {
  const int top = block_in_grid() * kTile;
  const int left = static_cast<int>(blockIdx.y) * kTile;
  const Quad<float> sums =
      multiply_tile(p.input, false, p.weights, !p.transposed, top, left, 0, p.input.columns);
  const int row = top + row_in_tile();
  const int column = left + column_in_tile();
  if (row < p.output.rows && column < p.output.columns) {
    write_with_epilogue(p.epilogue, p.output.values, row * p.output.columns + column,
                        Index{row + 1} * p.output.columns, sums);
  }
}

/// From the patches of a transposed convolution to its images (col2im).
struct Fold {
  Tensor patches;
  Matrix images;
  Epilogue epilogue;
};

/// One thread a pixel, which gathers its entries: scattering them would need atomics.
__global__ void fold_kernel(Fold op) {
  const int pixel = thread_in_grid();
  const Matrix& m = op.images;
  if (pixel >= m.values.size) {
    return;
  }
  const int coarse = m.size / m.stride;
  const int x = pixel % m.size + m.pad;
  const int y = pixel / m.size % m.size + m.pad;
  const Index image = pixel / (m.size * m.size);
  float sum = 0;
  for (int row = y / m.stride, r = y % m.stride; row >= 0 && r < m.kernel; --row, r += m.stride) {
    for (int column = x / m.stride, s = x % m.stride; column >= 0 && s < m.kernel;
         --column, s += m.stride) {
      if (row < coarse && column < coarse) {
        const Index patch = (image * coarse + row) * coarse + column;
        sum += load(op.patches, (patch * m.kernel + r) * m.kernel + s);
      }
    }
  }
  write_with_epilogue(op.epilogue, m.values, pixel, pixel + 1, {{sum}});
}

Operation plan_product(const Context& context, const Product& p) {
  require_32_bit_indices(p.output.values.size);
  return launcher(context, product_kernel,
                  dim3(blocks_for(p.output.rows, kTile), blocks_for(p.output.columns, kTile)), p);
}

}  // namespace

Operation plan_thin(Context& context, const Convolve& op) {
  const ConvShape& shape = op.shape;
  const Matrix fine = fine_matrix(shape, op.transposed ? op.output : op.input);
  const Matrix coarse = matrix_of(op.transposed ? op.input : op.output, shape.filters);
  const Matrix weights = matrix_of(op.weights, fine.columns);
  if (!op.transposed) {
    return plan_product(context, {fine, weights, false, coarse, op.epilogue});
  }
  if (shape.is_matrix_product()) {
    return plan_product(context, {coarse, weights, true, fine, op.epilogue});
  }
  const Index count = shape.over_patches().fine_count();
  const std::shared_ptr<void> memory = context.allocate(count * size_of(op.input.type));
  const Tensor patches{memory.get(), count, op.input.type};
  return holding(
      memory,
      chain({plan_product(context, {coarse, weights, true, matrix_of(patches, fine.columns), {}}),
             launcher(context, fold_kernel, blocks_for(op.output.size),
                      Fold{patches, fine, op.epilogue})}));
}  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of a std::function.

}  // namespace vqmorph::cuda
