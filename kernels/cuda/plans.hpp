// The CUDA back end's planner of each operation.
#pragma once

#include "kernels/backend.hpp"
#include "kernels/cuda/context.hpp"

namespace vqmorph::cuda {

/// For kernels that live outside the back end, as those of the kernel lab do.
Context& context_of(Backend& backend);

#define VQ_DECLARE(Name) Operation plan(Context& context, const Name& op);
VQ_EACH_OPERATION(VQ_DECLARE)
#undef VQ_DECLARE

}  // namespace vqmorph::cuda
