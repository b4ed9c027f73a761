#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/plans.hpp"
#include "kernels/shared_math.hpp"

namespace vqmorph::cpu {
namespace {

VQ_VECTORISED float compare_image(const PixelLoss& op, Index first, Index pixels) {
  const float factor = (op.entropies ? 1.F : 2.F) * op.weight * op.state.data->loss_scale;
  const float* target = op.target.data + first;
  float* values = thread_scratch(pixels);
  load(op.output, first, pixels, values);
  if (op.entropies) {
    float entropy = 0;
    for (Index i = 0; i < pixels; ++i) {
      entropy += cross_entropy(values[i], target[i]);
      values[i] = sigmoid(values[i]);
    }
    op.entropies.data[first / pixels] = entropy;
  }
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (Index i = 0; i < pixels; ++i) {
    const float difference = values[i] - target[i];
    sum += difference * difference;
    values[i] = factor * difference;
  }
  store(values, pixels, op.gradient, first);
  return sum;
}

}  // namespace

Operation plan(const PixelLoss& op) {
  return [op] {
    const Index pixels = op.target.size / op.errors.size;
#pragma omp parallel for if (worth_threads(op.target.size))
    for (Index image = 0; image < op.errors.size; ++image) {
      op.errors.data[image] = compare_image(op, image * pixels, pixels);
    }
  };
}

}  // namespace vqmorph::cpu
