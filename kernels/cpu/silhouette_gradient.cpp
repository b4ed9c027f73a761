#include <algorithm>
#include <cmath>

#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/plans.hpp"

namespace vqmorph::cpu {
namespace {

/// With p the soft assignment and g[k] the loss's slope by p[k], the latent's gradient is
/// 2 / temperature x the sum over k of p[k] (g[k] - the p-weighted mean of g) e[k].
VQ_VECTORISED void add_row(const SilhouetteGradient& op, Index row) {
  const Index dim = op.dim;
  const Index size = op.codebook.size / dim;
  const Index positions = op.codes.size / op.batch;
  float* latent = thread_scratch(2 * (dim + size));
  float* gradient = latent + dim;
  float* p = gradient + dim;
  float* g = p + size;
  load(op.latents, row * dim, dim, latent);
  load(op.latent_gradient, row * dim, dim, gradient);

  for (Index k = 0; k < size; ++k) {
    float distance = 0;
#pragma omp simd reduction(+ : distance)
    for (Index d = 0; d < dim; ++d) {
      const float difference = latent[d] - op.codebook.data[k * dim + d];
      distance += difference * difference;
    }
    p[k] = distance;
    g[k] = 0;
  }
  const Index i = row / positions;
  for (Index j = 0; j < op.batch; ++j) {
    g[op.codes.data[j * positions + row % positions]] +=
        op.slope.data[i * op.batch + j] + op.slope.data[j * op.batch + i];
  }
  const float least = *std::min_element(p, p + size);
  float total = 0;
  float weighted = 0;
  for (Index k = 0; k < size; ++k) {
    p[k] = std::exp((least - p[k]) / op.temperature);
    total += p[k];
    weighted += p[k] * g[k];
  }
  const float factor = 2 * op.weight * op.state.data->loss_scale / (op.temperature * total);
  for (Index k = 0; k < size; ++k) {
    const float pull = factor * p[k] * (g[k] - weighted / total);
    for (Index d = 0; d < dim; ++d) {
      gradient[d] += pull * op.codebook.data[k * dim + d];
    }
  }
  store(gradient, dim, op.latent_gradient, row * dim);
}

}  // namespace

Operation plan(const SilhouetteGradient& op) {
  return [op] {
    if (op.state.data->step < op.start) {
      return;
    }
#pragma omp parallel for
    for (Index row = 0; row < op.codes.size; ++row) {
      add_row(op, row);
    }
  };
}

}  // namespace vqmorph::cpu
