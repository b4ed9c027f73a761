// The logits are points x pointsᵀ, and the gradient is slopes x points: two matrix products, with a
// softmax between them.
#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/onednn.hpp"
#include "kernels/cpu/plans.hpp"
#include "kernels/shared_math.hpp"

namespace vqmorph::cpu {
namespace {

/// Turns row i of the products into its softmax, and writes its loss.
VQ_VECTORISED void softmax(const NtXent& op, Index i, float* row) {
  const Index rows = op.losses.size;
  const float sharpness = pair_sharpness(op);
  for (Index j = 0; j < rows; ++j) {
    row[j] *= sharpness;
  }
  row[i] = -INFINITY;
  const float largest = *std::max_element(row, row + rows);
  const float partner = row[partner_of(i)];
  float sum = 0;
  for (Index j = 0; j < rows; ++j) {
    sum += row[j] = std::exp(row[j] - largest);
  }
  for (Index j = 0; j < rows; ++j) {
    row[j] /= sum;
  }
  op.losses.data[i] = std::log(sum) + largest - partner;
}

}  // namespace

Operation plan(const NtXent& op) {
  using Floats = std::vector<float>;
  const Index rows = op.losses.size;
  const Index dim = op.points.size / rows;
  return [op, rows, dim, points = Floats(rows * dim), chances = Floats(rows * rows),
          slopes = Floats(rows * rows), gradient = Floats(rows * dim)]() mutable {
    load(op.points, 0, op.points.size, points.data());
    onednn::multiply(rows, dim, rows, {points.data(), dim}, {points.data(), dim, true},
                     chances.data(), rows);
#pragma omp parallel if (worth_threads(16 * rows * rows))
    {
#pragma omp for
      for (Index i = 0; i < rows; ++i) {
        softmax(op, i, &chances[i * rows]);
      }
#pragma omp for
      for (Index i = 0; i < rows; ++i) {
        for (Index j = 0; j < rows; ++j) {
          slopes[i * rows + j] = pair_slope(op, chances.data(), i, j);
        }
      }
    }
    onednn::multiply(rows, rows, dim, {slopes.data(), rows}, {points.data(), dim}, gradient.data(),
                     dim);
    store(gradient.data(), op.gradient.size, op.gradient, 0);
  };
}

}  // namespace vqmorph::cpu
