#pragma once

#include <memory>

#include "kernels/backend.hpp"

namespace vqmorph {

/// Opens the first visible GPU, or throws the reason why there is none to use.
std::unique_ptr<Backend> make_cuda_backend();

}  // namespace vqmorph
