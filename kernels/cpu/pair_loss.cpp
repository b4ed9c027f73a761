#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/plans.hpp"
#include "kernels/shared_math.hpp"

namespace vqmorph::cpu {
namespace {

/// Writes row i of the softmax.
VQ_VECTORISED void choose_partner(const PairLoss& op, const float* points, Index i,
                                  float* chances) {
  const Index rows = op.losses.size;
  const Index dim = op.points.size / rows;
  for (Index j = 0; j < rows; ++j) {
    float product = 0;
#pragma omp simd reduction(+ : product)
    for (Index d = 0; d < dim; ++d) {
      product += points[i * dim + d] * points[j * dim + d];
    }
    chances[j] = j == i ? -INFINITY : product * pair_sharpness(op);
  }
  const float largest = *std::max_element(chances, chances + rows);
  const float partner = chances[partner_of(i)];
  float sum = 0;
  for (Index j = 0; j < rows; ++j) {
    sum += chances[j] = std::exp(chances[j] - largest);
  }
  for (Index j = 0; j < rows; ++j) {
    chances[j] /= sum;
  }
  op.losses.data[i] = std::log(sum) + largest - partner;
}

VQ_VECTORISED void pull(const PairLoss& op, const float* points, Index i, const float* chances) {
  const Index rows = op.losses.size;
  const Index dim = op.points.size / rows;
  float* gradient = thread_scratch(dim);
  std::fill_n(gradient, dim, 0.F);
  for (Index j = 0; j < rows; ++j) {
    const float slope = pair_slope(op, chances, i, j);
#pragma omp simd
    for (Index d = 0; d < dim; ++d) {
      gradient[d] += slope * points[j * dim + d];
    }
  }
  store(gradient, dim, op.gradient, i * dim);
}

}  // namespace

Operation plan(const PairLoss& op) {
  const Index rows = op.losses.size;
  return [op, rows, points = std::vector<float>(op.points.size),
          chances = std::vector<float>(rows * rows)]() mutable {
    load(op.points, 0, op.points.size, points.data());
#pragma omp parallel
    {
#pragma omp for
      for (Index i = 0; i < rows; ++i) {
        choose_partner(op, points.data(), i, &chances[i * rows]);
      }
#pragma omp for
      for (Index i = 0; i < rows; ++i) {
        pull(op, points.data(), i, chances.data());
      }
    }
  };
}

}  // namespace vqmorph::cpu
