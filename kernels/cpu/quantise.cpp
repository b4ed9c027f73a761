#include <algorithm>
#include <array>

#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/plans.hpp"

namespace vqmorph::cpu {
namespace {

/// Latents handled together, one in each vector lane: no horizontal sums, for any codebook size.
constexpr Index kLanes = 64;

VQ_VECTORISED void quantise_rows(const Quantise& op, Index first, Index rows) {
  const Index dim = op.dim;
  float* by_row = thread_scratch(2 * kLanes * dim);
  float* by_dim = by_row + kLanes * dim;
  load(op.latents, first * dim, rows * dim, by_row);
  for (Index d = 0; d < dim; ++d) {
    for (Index lane = 0; lane < kLanes; ++lane) {
      by_dim[d * kLanes + lane] = lane < rows ? by_row[lane * dim + d] : 0;
    }
  }
  std::array<float, kLanes> least{};
  std::array<int, kLanes> nearest{};
  for (int code = 0; code < op.codebook.size / dim; ++code) {
    const float* vector = op.codebook.data + code * dim;
    std::array<float, kLanes> distance{};
    for (Index d = 0; d < dim; ++d) {
#pragma omp simd
      for (Index lane = 0; lane < kLanes; ++lane) {
        const float difference = by_dim[d * kLanes + lane] - vector[d];
        distance[lane] += difference * difference;
      }
    }
#pragma omp simd
    for (Index lane = 0; lane < kLanes; ++lane) {
      // Taking code 0 outright lets a NaN latent reach the loss, with a code that is in range.
      const bool better = code == 0 || distance[lane] < least[lane];
      least[lane] = better ? distance[lane] : least[lane];
      nearest[lane] = better ? code : nearest[lane];
    }
  }
  for (Index lane = 0; lane < rows; ++lane) {
    op.codes.data[first + lane] = static_cast<Code>(nearest[lane]);
    op.errors.data[first + lane] = least[lane];
    store(op.codebook.data + nearest[lane] * dim, dim, op.quantised, (first + lane) * dim);
  }
}

}  // namespace

Operation plan(const Quantise& op) {
  return [op] {
#pragma omp parallel for if (worth_threads(op.codes.size * op.codebook.size))
    for (Index first = 0; first < op.codes.size; first += kLanes) {
      quantise_rows(op, first, std::min(kLanes, op.codes.size - first));
    }
  };
}

}  // namespace vqmorph::cpu
