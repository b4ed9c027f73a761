// Convolutions with 2.56 times fewer products (4x4, stride 2) or 4 times fewer (3x3). Whatever the
// tensors' type the arithmetic is fp32, since the transforms magnify rounding errors about tenfold.
#pragma once

#include "kernels/backend.hpp"
#include "kernels/cpu/winograd/kernels.hpp"

namespace vqmorph::cpu::winograd {

/// For shapes that Tiling::fits.
Operation plan(const Convolve& op, const Kernels& kernels);
Operation plan(const WeightGradient& op, const Kernels& kernels);

}  // namespace vqmorph::cpu::winograd
