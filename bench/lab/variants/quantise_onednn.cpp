// |z - e|^2 = |z|^2 - 2 z.e + |e|^2, with all the z.e from one matrix product. That takes a third
// fewer operations than the fused kernel, but passes rows x codebook numbers through memory, and
// loses near ties to cancellation.
#include <limits>
#include <numeric>

#include "bench/lab/lab.hpp"
#include "kernels/cpu/floats.hpp"

namespace vqmorph::lab {
namespace {

VQ_VECTORISED Index least_score(const float* norms, const float* products, Index size) {
  float least = std::numeric_limits<float>::max();
#pragma omp simd reduction(min : least)
  for (Index code = 0; code < size; ++code) {
    const float score = norms[code] - 2 * products[code];
    least = score < least ? score : least;
  }
  Index code = 0;
  while (code + 1 < size && norms[code] - 2 * products[code] != least) {
    ++code;
  }
  return code;
}

Operation plan_product(Arena& arena, const Quantise& op) {
  const Index rows = op.codes.size;
  const Index dim = op.dim;
  const Index size = op.codebook.size / dim;
  const View<float> latents = arena.zeros<float>(rows * dim);
  const View<float> products = arena.zeros<float>(rows * size);
  const View<float> norms = arena.zeros<float>(size);
  const Tensor codebook{const_cast<float*>(op.codebook.data), op.codebook.size};
  const auto choose = [=] {
    for (Index code = 0; code < size; ++code) {
      const float* vector = op.codebook.data + code * dim;
      norms.data[code] = std::transform_reduce(vector, vector + dim, vector, 0.F);
    }
#pragma omp parallel for
    for (Index row = 0; row < rows; ++row) {
      const Index code = least_score(norms.data, products.data + row * size, size);
      const float* latent = latents.data + row * dim;
      op.codes.data[row] = static_cast<Code>(code);
      op.errors.data[row] = std::transform_reduce(latent, latent + dim, latent, 0.F) -
                            2 * products.data[row * size + code] + norms.data[code];
      cpu::store(op.codebook.data + code * dim, dim, op.quantised, row * dim);
    }
  };
  return chain(
      {arena.backend().plan(Pointwise{op.latents, as_tensor(latents)}),
       arena.backend().plan(Convolve{
           {rows, 1, dim, size, 1, 1}, false, as_tensor(latents), codebook, as_tensor(products)}),
       choose});
}

const bool kEntered = enter<Quantise>({"cpu", "onednn", plan_product});

}  // namespace
}  // namespace vqmorph::lab
