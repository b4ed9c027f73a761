#include <tuple>

#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/plans.hpp"
#include "kernels/shared_math.hpp"

namespace vqmorph::cpu {
namespace {

/// Turns the values into their gradients. Gives the sums of the squared errors and of the losses.
template <PixelLoss::Kind kKind>
[[gnu::always_inline]] inline std::pair<float, float> compare(float* values, const float* target,
                                                              Index pixels, float factor) {
  float errors = 0;
  float losses = 0;
#pragma omp simd reduction(+ : errors, losses)
  for (Index i = 0; i < pixels; ++i) {
    const PixelTerm term = pixel_term(kKind, values[i], target[i]);
    errors += term.difference * term.difference;
    losses += term.loss;
    values[i] = factor * term.slope;
  }
  return {errors, losses};
}

VQ_VECTORISED void compare_image(const PixelLoss& op, Index image, Index pixels) {
  using enum PixelLoss::Kind;
  const float factor = op.weight * op.state.data->loss_scale;
  const float* target = op.target.data + image * pixels;
  float* values = thread_scratch(pixels);
  load(op.output, image * pixels, pixels, values);
  auto sums = std::tie(op.errors.data[image], op.losses.data[image]);
  if (op.kind == kSquared) {
    sums = compare<kSquared>(values, target, pixels, factor);
  } else if (op.kind == kAbsolute) {
    sums = compare<kAbsolute>(values, target, pixels, factor);
  } else {
    sums = compare<kCrossEntropy>(values, target, pixels, factor);
  }
  store(values, pixels, op.gradient, image * pixels);
}

}  // namespace

Operation plan(const PixelLoss& op) {
  return [op] {
    const Index pixels = op.target.size / op.errors.size;
#pragma omp parallel for if (worth_threads(op.target.size))
    for (Index image = 0; image < op.errors.size; ++image) {
      compare_image(op, image, pixels);
    }
  };
}

}  // namespace vqmorph::cpu
