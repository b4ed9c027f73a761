// Convolutions with fewer products: 2.56 times (4x4, stride 2), 4 times (3x3) or 7.84 times (7x7).
// The transforms are in fp32 whatever the tensors' type, since they magnify rounding errors.
#pragma once

#include "kernels/backend.hpp"
#include "kernels/cpu/winograd/kernels.hpp"

namespace vqmorph::cpu::winograd {

/// For shapes that Tiling::fits.
Operation plan(const Convolve& op, const Kernels& kernels);
Operation plan(const WeightGradient& op, const Kernels& kernels);

}  // namespace vqmorph::cpu::winograd
