// Stands in for the CUDA back end in a build without it.
#include "base/error.hpp"
#include "kernels/cuda/backend.hpp"

namespace vqmorph {

std::unique_ptr<Backend> make_cuda_backend(int /*turn*/) {
  fail("this build has no CUDA back end");
}

}  // namespace vqmorph
