// Chooses who convolves. The choice follows from the shape and the processor, never from a timing,
// so that a run repeats bit for bit.
#include "kernels/cpu/winograd/convolution.hpp"

#include <cstring>

#include "kernels/cpu/onednn.hpp"
#include "kernels/cpu/pages.hpp"
#include "kernels/cpu/patches.hpp"
#include "kernels/cpu/plans.hpp"
#include "kernels/cpu/winograd/tiling.hpp"

namespace vqmorph::cpu {
namespace {

/// Adds the step that copies a tensor into fp32.
Tensor widen(Tensor narrow, std::vector<Operation>& steps) {
  const OwnedTensor wide(narrow.size, Dtype::kF32);
  steps.push_back(holding(wide.memory, plan(Pointwise{narrow, wide})));
  return wide;
}

/// Products of bf16 numbers are exact in fp32, so these two round as bf16 instructions would.
Operation plan_in_fp32(const Convolve& op) {
  std::vector<Operation> steps;
  const OwnedTensor sums(op.output.size, Dtype::kF32);
  const Convolve wide{op.shape, op.transposed, widen(op.input, steps), widen(op.weights, steps),
                      sums};
  steps.insert(steps.end(), {onednn::plan(wide), plan(Pointwise{sums, op.output, op.epilogue})});
  return holding(sums.memory, chain(std::move(steps)));
}

Operation plan_in_fp32(const WeightGradient& op) {
  std::vector<Operation> steps;
  const WeightGradient wide{op.shape, widen(op.fine, steps), widen(op.coarse, steps), op.gradient};
  steps.push_back(onednn::plan(wide));
  return chain(std::move(steps));
}

/// An encoding must round alike on every processor, which a wide Winograd filter would spoil.
bool must_be_direct(const Convolve& op) { return op.frozen && winograd::Tiling::is_wide(op.shape); }
bool must_be_direct(const WeightGradient& /*op*/) { return false; }

Operation plan_convolution(const auto& op, Dtype type) {
  if (op.shape.is_of_image()) {
    return plan_over_patches(op);
  }
  // Matrix units multiply bf16 16 times as fast as vectors do fp32, which Winograd cannot make up.
  // In a narrow layer, where the transforms weigh more, it cannot make up for bf16 vectors either.
  const bool narrow = op.shape.channels % 32 != 0 || op.shape.filters % 32 != 0;
  const bool direct =
      type == Dtype::kF16 || must_be_direct(op) ||
      (type == Dtype::kBf16 && (onednn::has_amx() || (narrow && onednn::has_avx512())));
  for (const winograd::Kernels& kernels : winograd::available_kernels()) {
    if (!direct && winograd::Tiling::fits(op.shape, kernels)) {
      return winograd::plan(op, kernels);
    }
  }
  // oneDNN has bf16 from AVX-512 on.
  return type == Dtype::kBf16 && !onednn::has_avx512() ? plan_in_fp32(op) : onednn::plan(op);
}  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of a std::function.

/// Of a 1x1 kernel with a stride, as a matrix product over the pixels that it meets. oneDNN 2.6's
/// own kernel for AVX2 writes past its buffer if the channels are few.
Operation plan_over_samples(const WeightGradient& op) {
  const ConvShape& shape = op.shape;
  const Index side = shape.coarse_size();
  const OwnedTensor samples(shape.coarse_pixels() * shape.channels, op.fine.type);
  const auto sample = [=, to = Tensor(samples)] {
    for (Index i = 0; i < op.shape.coarse_pixels(); ++i) {
      const Index pixel = (i / side * op.shape.size + i % side) * op.shape.stride;
      const Tensor from = op.fine.slice(pixel * op.shape.channels, op.shape.channels);
      std::memcpy(to.slice(i * from.size, from.size).data, from.data, from.bytes());
    }
  };
  const ConvShape product{shape.batch, side, shape.channels, shape.filters, 1, 1};
  const WeightGradient dense{product, samples, op.coarse, op.gradient};
  return holding(samples.memory, chain({sample, plan_convolution(dense, op.coarse.type)}));
}

}  // namespace

Operation plan(const Convolve& op) { return plan_convolution(op, op.weights.type); }

Operation plan(const WeightGradient& op) {
  const bool sampled = op.shape.kernel == 1 && op.shape.stride > 1 && !op.shape.is_of_image();
  return sampled ? plan_over_samples(op) : plan_convolution(op, op.coarse.type);
}  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): as above.

}  // namespace vqmorph::cpu
