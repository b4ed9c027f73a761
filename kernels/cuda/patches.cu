#include "kernels/cuda/device.cuh"

namespace vqmorph::cuda {
namespace {

struct Geometry {
  __device__ explicit Geometry(const ConvShape& shape)
      : size(static_cast<int>(shape.size)),
        kernel(static_cast<int>(shape.kernel)),
        stride(static_cast<int>(shape.stride)),
        coarse(size / stride),
        pad(static_cast<int>(shape.pad_before())) {}

  int size;
  int kernel;
  int stride;
  int coarse;
  int pad;
};

/// One thread a patch entry.
__global__ void unfold_kernel(Unfold op) {
  const int entry = thread_in_grid();
  if (entry >= op.patches.size) {
    return;
  }
  const Geometry g(op.shape);
  const int patch = entry / (g.kernel * g.kernel);
  const int x = patch % g.coarse * g.stride + entry % g.kernel - g.pad;
  const int y = patch / g.coarse % g.coarse * g.stride + entry / g.kernel % g.kernel - g.pad;
  const Index image = patch / (g.coarse * g.coarse);
  const bool inside = x >= 0 && x < g.size && y >= 0 && y < g.size;
  store(op.patches, entry, inside ? load(op.image, (image * g.size + y) * g.size + x) : 0);
}

/// One thread a pixel, which gathers its entries: scattering them would need atomics.
__global__ void fold_kernel(Fold op) {
  const int pixel = thread_in_grid();
  if (pixel >= op.image.size) {
    return;
  }
  const Geometry g(op.shape);
  const int x = pixel % g.size + g.pad;
  const int y = pixel / g.size % g.size + g.pad;
  const Index image = pixel / (g.size * g.size);
  float sum = 0;
  for (int row = y / g.stride, r = y % g.stride; row >= 0 && r < g.kernel; --row, r += g.stride) {
    for (int column = x / g.stride, s = x % g.stride; column >= 0 && s < g.kernel;
         --column, s += g.stride) {
      if (row < g.coarse && column < g.coarse) {
        const Index patch = (image * g.coarse + row) * g.coarse + column;
        sum += load(op.patches, (patch * g.kernel + r) * g.kernel + s);
      }
    }
  }
  store(op.image, pixel, sum);
}

}  // namespace

Operation plan(Context& context, const Unfold& op) {
  return launcher(context, unfold_kernel, blocks_for(op.patches.size), op);
}

Operation plan(Context& context, const Fold& op) {
  return launcher(context, fold_kernel, blocks_for(op.image.size), op);
}

}  // namespace vqmorph::cuda
