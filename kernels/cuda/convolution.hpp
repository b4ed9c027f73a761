// The two ways to a weight gradient, for a fork to choose between.
#pragma once

#include "kernels/cuda/gradient_sums.hpp"

namespace vqmorph::cuda {

/// Whether it is for GradientSums.
bool is_thin(const WeightGradient& op);

/// By cuDNN or cuBLAS. The gradient is whole only after the totals of `sums`.
Operation plan_by_library(Context& context, const WeightGradient& op, GradientSums& sums);

}  // namespace vqmorph::cuda
