#include <cfloat>

#include "kernels/cuda/device.cuh"

namespace vqmorph::cuda {
namespace {

/// One block a latent. With p the soft assignment and g[k] the loss's slope by p[k], its gradient
/// is 2 / temperature x the sum over k of p[k] (g[k] - the p-weighted mean of g) e[k].
__global__ void silhouette_gradient_kernel(SilhouetteGradient op) {
  __shared__ float p[kMaxCodebook];
  __shared__ float g[kMaxCodebook];
  if (op.state.data->step < op.start) {
    return;
  }
  const Index size = op.codebook.size / op.dim;
  const Index positions = op.codes.size / op.batch;
  const Index row = block_in_grid();
  const Index i = row / positions;
  const Code* codes_here = op.codes.data + row % positions;

  float least = FLT_MAX;
  for (Index k = thread_in_block(); k < size; k += kThreads) {
    float distance = 0;
    for (Index d = 0; d < op.dim; ++d) {
      const float difference =
          load(op.latents, row * op.dim + d) - op.codebook.data[k * op.dim + d];
      distance += difference * difference;
    }
    float slope = 0;
    for (Index j = 0; j < op.batch; ++j) {
      if (codes_here[j * positions] == k) {
        slope += op.slope.data[i * op.batch + j] + op.slope.data[j * op.batch + i];
      }
    }
    p[k] = distance;
    g[k] = slope;
    least = fminf(least, distance);
  }
  least = block_min(least);

  float total = 0;
  float weighted = 0;
  for (Index k = thread_in_block(); k < size; k += kThreads) {
    p[k] = expf((least - p[k]) / op.temperature);
    total += p[k];
    weighted += p[k] * g[k];
  }
  total = block_sum(total);  // Its barriers also publish p to the other threads.
  weighted = block_sum(weighted);

  const float factor = 2 * op.weight * op.state.data->loss_scale / (op.temperature * total);
  for (Index d = thread_in_block(); d < op.dim; d += kThreads) {
    float pull = 0;
    for (Index k = 0; k < size; ++k) {
      pull += p[k] * (g[k] - weighted / total) * op.codebook.data[k * op.dim + d];
    }
    const Index at = row * op.dim + d;
    store(op.latent_gradient, at, load(op.latent_gradient, at) + factor * pull);
  }
}

}  // namespace

Operation plan(Context& context, const SilhouetteGradient& op) {
  return launcher(context, silhouette_gradient_kernel, blocks_for(op.codes.size, 1), op);
}

}  // namespace vqmorph::cuda
