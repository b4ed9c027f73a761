#pragma once

#include <memory>

#include "kernels/backend.hpp"

namespace vqmorph {

/// Opens a GPU, or throws the reason why there is none to use. Processes that share a machine take
/// the visible GPUs in `turn`.
std::unique_ptr<Backend> make_cuda_backend(int turn = 0);

}  // namespace vqmorph
