// All that a kernel file needs of nvcc. tests/emulator has a file of the same name, with which the
// same kernel source compiles as plain C++ and runs on the CPU under the sanitizers.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include "kernels/cuda/vendor.hpp"

#define VQ_THRUST_POLICY(stream) thrust::cuda::par.on(stream)

namespace vqmorph::cuda {

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, cudaStream_t stream,
            const Arguments&... arguments) {
  kernel<<<grid, block, 0, stream>>>(arguments...);
  check(cudaGetLastError(), "a kernel launch");
}

}  // namespace vqmorph::cuda
