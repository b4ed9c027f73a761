#include <algorithm>

#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/plans.hpp"
#include "kernels/quantiser_math.hpp"
#include "kernels/shared_math.hpp"

namespace vqmorph::cpu {
namespace {

VQ_VECTORISED void rotate(const float* latent, const float* vector, Index dim, float* gradient) {
  const RotationTrick trick([&](auto term) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (Index d = 0; d < dim; ++d) {
      sum += term(latent[d], vector[d], gradient[d]);
    }
    return sum;
  });
  for (Index d = 0; d < dim; ++d) {
    gradient[d] = trick(latent[d], vector[d], gradient[d]);
  }
}

}  // namespace

Operation plan(const StraightThrough& op) {
  return [op] {
    const Index dim = op.dim;
    const float factor =
        2 * op.commitment * op.state.data->loss_scale / static_cast<float>(op.latents.size);
#pragma omp parallel for if (worth_threads(op.latents.size))
    for (Index row = 0; row < op.codes.size; ++row) {
      float* latent = thread_scratch(3 * dim);
      float* gradient = latent + dim;
      const float* vector = op.codebook.data + op.codes.data[row] * dim;
      load(op.latents, row * dim, dim, latent);
      load(op.quantised_gradient, row * dim, dim, gradient);
      if (op.rotation) {
        rotate(latent, vector, dim, gradient);
      }
      for (Index d = 0; d < dim; ++d) {
        gradient[d] += factor * (latent[d] - vector[d]);
      }
      if (op.add) {
        const float* add = floats_of(op.add, row * dim, dim, gradient + dim);
        std::transform(add, add + dim, gradient, gradient, std::plus());
      }
      store(gradient, dim, op.latent_gradient, row * dim);
    }
  };
}

Operation plan(const LearnCodebook& op) {
  return [op] {
    const Index dim = op.dim;
    float* sums = op.gradient.data;
    float* latent = thread_scratch(dim);
    std::fill_n(sums, op.gradient.size, 0.F);
    std::fill_n(op.counts.data, op.counts.size, 0);
    for (Index row = 0; row < op.codes.size; ++row) {
      const Index code = op.codes.data[row];
      ++op.counts.data[code];
      load(op.latents, row * dim, dim, latent);
      for (Index d = 0; d < dim; ++d) {
        sums[code * dim + d] += latent[d] - op.codebook.data[code * dim + d];
      }
    }
    float factor = -2 * op.state.data->loss_scale / static_cast<float>(op.latents.size);
    if (op.ema_counts) {
      for (Index code = 0; code < op.counts.size; ++code) {
        const float rate = ema_rate(op.ema_counts.data[code], op.counts.data[code], op.ema_decay);
        for (Index i = code * dim; i < (code + 1) * dim; ++i) {
          op.codebook.data[i] += rate * sums[i];
        }
      }
      factor = 0;
    }
    for (Index i = 0; i < op.gradient.size; ++i) {
      sums[i] *= factor;
    }
    for (Index code = 0; op.revive && code < op.counts.size; ++code) {
      if (op.counts.data[code] == 0) {
        load(op.latents, revival_row(op, code) * dim, dim, op.codebook.data + code * dim);
      }
    }
  };
}

}  // namespace vqmorph::cpu
