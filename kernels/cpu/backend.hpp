#pragma once

#include <memory>

#include "kernels/backend.hpp"

namespace vqmorph {

/// Runs on as many threads as OpenMP is set to use.
std::unique_ptr<Backend> make_cpu_backend();

}  // namespace vqmorph
