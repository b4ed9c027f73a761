// |z - e|^2 = |z|^2 - 2 z.e + |e|^2, with all the z.e from cuBLAS: four launches and a rows x
// codebook matrix in memory, against the fused kernel's one launch and none.
#include <cfloat>

#include "bench/lab/lab.hpp"
#include "kernels/cuda/device.cuh"
#include "kernels/cuda/matmul.hpp"

namespace vqmorph::cuda {
namespace {

struct Scores {
  Quantise op;
  View<float> norms;
  View<float> products;
};

__global__ void norms_kernel(Scores scores) {
  const int code = thread_in_grid();
  if (code < scores.norms.size) {
    const float* vector = scores.op.codebook.data + code * scores.op.dim;
    float sum = 0;
    for (int d = 0; d < scores.op.dim; ++d) {
      sum += vector[d] * vector[d];
    }
    scores.norms.data[code] = sum;
  }
}

/// One block a latent.
__global__ void choose_kernel(Scores scores) {
  const Quantise& op = scores.op;
  const Index row = block_in_grid();
  const int size = static_cast<int>(scores.norms.size);
  float least = FLT_MAX;
  int nearest = size - 1;
  for (int code = thread_in_block(); code < size; code += kThreads) {
    const float score = scores.norms.data[code] - 2 * scores.products.data[row * size + code];
    if (score < least) {
      least = score;
      nearest = code;
    }
  }
  nearest = block_min(block_min(least) == least ? nearest : size - 1);

  float error = 0;
  for (int d = thread_in_block(); d < op.dim; d += kThreads) {
    const float value = op.codebook.data[nearest * op.dim + d];
    const float difference = load(op.latents, row * op.dim + d) - value;
    error += difference * difference;
    store(op.quantised, row * op.dim + d, value);
  }
  error = block_sum(error);
  if (thread_in_block() == 0) {
    op.codes.data[row] = static_cast<Code>(nearest);
    op.errors.data[row] = error;
  }
}

Operation plan_product(Arena& arena, const Quantise& op) {
  Context& context = context_of(arena.backend());
  const Index rows = op.codes.size;
  const Index size = op.codebook.size / op.dim;
  const Scores scores{op, arena.zeros<float>(size), arena.zeros<float>(rows * size)};
  const Tensor latents = arena.tensor(op.latents.size, Dtype::kF32);
  const Tensor codebook{const_cast<float*>(op.codebook.data), op.codebook.size};
  return chain({plan(context, Pointwise{op.latents, latents}),
                launcher(context, norms_kernel, blocks_for(size), scores),
                plan_matmul(context, rows, op.dim, size, {latents}, {codebook, true},
                            as_tensor(scores.products)),
                launcher(context, choose_kernel, blocks_for(rows, 1), scores)});
}

const bool kEntered = lab::enter<Quantise>({"cuda", "cublas", plan_product});

}  // namespace
}  // namespace vqmorph::cuda
