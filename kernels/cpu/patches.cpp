#include "kernels/cpu/patches.hpp"

#include <algorithm>

#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/plans.hpp"

namespace vqmorph::cpu {
namespace {

/// One image inside its zero padding and one row of its patches, in the thread's scratch memory.
struct Canvas {
  explicit Canvas(const ConvShape& conv)
      : shape(conv),
        side(conv.size + conv.padding()),
        row_length(conv.coarse_size() * conv.kernel * conv.kernel),
        pixels(thread_scratch(side * side + row_length)),
        patch_row(pixels + side * side) {
    std::fill_n(pixels, side * side, 0.F);
  }

  [[nodiscard]] float* image_row(Index y) const {
    return pixels + (y + shape.pad_before()) * side + shape.pad_before();
  }

  /// Calls visit(pixel, entry) for each entry of the patches of coarse row `y`.
  void for_each_entry(Index y, auto visit) const {
    // The paper's two kernels get constant widths, with which a patch's row is one vector move.
    if (shape.kernel == 4) {
      walk(std::integral_constant<Index, 4>(), y, visit);
    } else if (shape.kernel == 8) {
      walk(std::integral_constant<Index, 8>(), y, visit);
    } else {
      walk(shape.kernel, y, visit);
    }
  }

  void walk(auto kernel, Index y, auto visit) const {
    for (Index r = 0; r < kernel; ++r) {
      float* line = pixels + (y * shape.stride + r) * side;
      for (Index x = 0; x < shape.coarse_size(); ++x) {
        // NOLINTBEGIN(misc-const-correctness): `visit` writes to one or the other.
        float* __restrict pixel = line + x * shape.stride;
        float* __restrict entry = patch_row + (x * kernel + r) * kernel;
        // NOLINTEND(misc-const-correctness)
        for (Index s = 0; s < kernel; ++s) {
          visit(pixel[s], entry[s]);
        }
      }
    }
  }

  ConvShape shape;
  Index side;
  Index row_length;
  float* pixels;
  float* patch_row;
};

/// Copies the patch under each coarse pixel out of the images.
Operation plan_unfold(const ConvShape& shape, Tensor images, Tensor patches) {
  return [=] {
    const Index size = shape.size;
    const Index rows = shape.coarse_size();
#pragma omp parallel for if (worth_threads(patches.size))
    for (Index n = 0; n < shape.batch; ++n) {
      const Canvas canvas(shape);
      for (Index y = 0; y < size; ++y) {
        load(images, (n * size + y) * size, size, canvas.image_row(y));
      }
      for (Index y = 0; y < rows; ++y) {
        canvas.for_each_entry(y, [](float pixel, float& entry) { entry = pixel; });
        store(canvas.patch_row, canvas.row_length, patches, (n * rows + y) * canvas.row_length);
      }
    }
  };
}

/// The transpose of that: each pixel is the sum of its entries in the patches.
Operation plan_fold(const ConvShape& shape, Tensor patches, Tensor images) {
  return [=] {
    const Index size = shape.size;
    const Index rows = shape.coarse_size();
#pragma omp parallel for if (worth_threads(patches.size))
    for (Index n = 0; n < shape.batch; ++n) {
      const Canvas canvas(shape);
      for (Index y = 0; y < rows; ++y) {
        load(patches, (n * rows + y) * canvas.row_length, canvas.row_length, canvas.patch_row);
        canvas.for_each_entry(y, [](float& pixel, float entry) { pixel += entry; });
      }
      for (Index y = 0; y < size; ++y) {
        store(canvas.image_row(y), size, images, (n * size + y) * size);
      }
    }
  };
}

}  // namespace

Operation plan_over_patches(const Convolve& op) {
  const ConvShape product = op.shape.over_patches();
  const OwnedTensor patches(product.fine_count(), op.weights.type);
  if (!op.transposed) {
    return holding(patches.memory, chain({plan_unfold(op.shape, op.input, patches),
                                          plan(Convolve{product, false, patches, op.weights,
                                                        op.output, op.epilogue, op.frozen})}));
  }
  std::vector steps{plan(Convolve{product, true, op.input, op.weights, patches, {}, op.frozen}),
                    plan_fold(op.shape, patches, op.output)};
  if (!op.epilogue.empty()) {
    steps.push_back(plan(Pointwise{op.output, op.output, op.epilogue}));
  }
  return holding(patches.memory, chain(std::move(steps)));
}

Operation plan_over_patches(const WeightGradient& op) {
  const ConvShape product = op.shape.over_patches();
  const OwnedTensor patches(product.fine_count(), op.coarse.type);
  return holding(patches.memory,
                 chain({plan_unfold(op.shape, op.fine, patches),
                        plan(WeightGradient{product, patches, op.coarse, op.gradient})}));
}

}  // namespace vqmorph::cpu
