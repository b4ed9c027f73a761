// Convolutions of one-channel images, as matrix products over their unfolded patches (im2col).
#pragma once

#include "kernels/backend.hpp"

namespace vqmorph::cpu {

Operation plan_over_patches(const Convolve& op);
Operation plan_over_patches(const WeightGradient& op);

}  // namespace vqmorph::cpu
