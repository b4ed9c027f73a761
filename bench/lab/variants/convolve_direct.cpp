// oneDNN's direct convolution, where the shipped kernel would use Winograd's method.
#include "bench/lab/lab.hpp"
#include "kernels/cpu/onednn.hpp"

namespace vqmorph::lab {
namespace {

Operation plan_direct(const auto& op, Dtype type) {
  const bool known = type == Dtype::kF32 || cpu::onednn::has_avx512();
  if (!known || op.shape.is_of_image() || op.shape.kernel == 1) {
    return {};
  }
  return cpu::onednn::plan(op);
}

const bool kEntered = enter<Convolve>({"cpu", "direct",
                                       [](Arena&, const Convolve& op) {
                                         return plan_direct(op, op.weights.type);
                                       }}) &&
                      enter<WeightGradient>({"cpu", "direct", [](Arena&, const WeightGradient& op) {
                                               return plan_direct(op, op.coarse.type);
                                             }});

}  // namespace
}  // namespace vqmorph::lab
