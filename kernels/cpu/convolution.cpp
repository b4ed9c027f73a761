// Chooses who convolves. The choice follows from the shape and the processor, never from a timing,
// so that a run repeats bit for bit.
#include "kernels/cpu/winograd/convolution.hpp"

#include "kernels/cpu/onednn.hpp"
#include "kernels/cpu/plans.hpp"
#include "kernels/cpu/winograd/tiling.hpp"

namespace vqmorph::cpu {
namespace {

Operation plan_convolution(const auto& op, Dtype type) {
  // Matrix units multiply bf16 16 times as fast as vectors do fp32, which Winograd cannot make up.
  const bool matrix_units = type == Dtype::kBf16 && onednn::has_amx();
  const auto& kernels = winograd::available_kernels();
  if (type != Dtype::kF16 && !matrix_units && !kernels.empty() &&
      winograd::Tiling::fits(op.shape)) {
    return winograd::plan(op, kernels.front());
  }
  return onednn::plan(op);
}

}  // namespace

Operation plan(const Convolve& op) { return plan_convolution(op, op.input.type); }

Operation plan(const WeightGradient& op) { return plan_convolution(op, op.fine.type); }

}  // namespace vqmorph::cpu
