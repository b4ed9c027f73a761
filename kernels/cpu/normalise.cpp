#include <algorithm>
#include <cmath>

#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/plans.hpp"

namespace vqmorph::cpu {
namespace {

VQ_VECTORISED void normalise_row(const Normalise& op, Index first) {
  const Index length = op.length;
  float* row = thread_scratch(2 * length);
  float* gradient = row + length;
  load(op.input, first, length, row);
  const auto mean_product = [=](const float* other) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (Index i = 0; i < length; ++i) {
      sum += row[i] * other[i];
    }
    return sum / static_cast<float>(length);
  };
  const float scale = 1 / std::sqrt(mean_product(row) + op.epsilon);
  for (Index i = 0; i < length; ++i) {
    row[i] *= scale;
  }
  if (op.gradient) {
    load(op.gradient, first, length, gradient);
    const float along = mean_product(gradient);
    for (Index i = 0; i < length; ++i) {
      row[i] = scale * (gradient[i] - along * row[i]);
    }
  }
  for (Index i = 0; op.gain != 1 && i < length; ++i) {
    row[i] *= op.gain;
  }
  store(row, length, op.output, first);
}

}  // namespace

Operation plan(const Centre& op) {
  return [op] {
    const Index length = op.length;
    const Index rows = op.input.size / length;
    float* values = thread_scratch(op.input.size + length);
    float* sums = values + op.input.size;
    load(op.input, 0, op.input.size, values);
    std::fill_n(sums, length, 0.F);
    for (Index row = 0; row < rows; ++row) {
      for (Index i = 0; i < length; ++i) {
        sums[i] += values[row * length + i];
      }
    }
    for (Index row = 0; row < rows; ++row) {
      for (Index i = 0; i < length; ++i) {
        values[row * length + i] -= sums[i] / static_cast<float>(rows);
      }
    }
    store(values, op.output.size, op.output, 0);
  };
}

Operation plan(const Normalise& op) {
  return [op] {
#pragma omp parallel for if (worth_threads(op.input.size))
    for (Index first = 0; first < op.input.size; first += op.length) {
      normalise_row(op, first);
    }
  };
}

}  // namespace vqmorph::cpu
