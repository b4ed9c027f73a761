#pragma once

#include <memory>

#include "kernels/backend.hpp"
#include "kernels/cuda/context.hpp"

namespace vqmorph::cuda {

/// Small gradients are put off until the join, and summed together. The rest runs on the `side`
/// stream, beside the chain of layers on the `main` one.
std::unique_ptr<Fork> make_fork(Context& main, Context& side);

}  // namespace vqmorph::cuda
