// The CPU back end's planner of each operation.
#pragma once

#include "kernels/backend.hpp"

namespace vqmorph::cpu {

#define VQ_DECLARE(Name) Operation plan(const Name& op);
VQ_EACH_OPERATION(VQ_DECLARE)
#undef VQ_DECLARE

}  // namespace vqmorph::cpu
