#pragma once

#include "kernels/backend.hpp"
#include "kernels/cuda/context.hpp"

namespace vqmorph::cuda {

/// A 1x1 convolution or an image's, with all its epilogue, by our own kernels.
Operation plan_thin(Context& context, const Convolve& op);

}  // namespace vqmorph::cuda
