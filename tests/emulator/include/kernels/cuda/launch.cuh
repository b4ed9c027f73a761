// Found before the real kernels/cuda/launch.cuh, so that a .cu file compiles as plain C++ and its
// kernels run on the CPU.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <utility>

#include "kernels/cuda/vendor.hpp"
#include "tests/emulator/defects.hpp"
#include "tests/emulator/stream.hpp"
#include "tests/emulator/threads.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): CUDA's own names.
#undef __global__
#undef __device__
#undef __shared__
#undef __launch_bounds__
#define __launch_bounds__(...)
#define __global__
#define __device__
// Blocks run one after another, so they can all use the same memory.
#define __shared__ static

#define __syncthreads() vqmorph::emulator::block_barrier(__LINE__)
#define __syncwarp() vqmorph::emulator::warp_exchange(__LINE__, 0, 0)

template <class T>
T __shfl_xor_sync(unsigned mask, T value, int lanes) {
  if (mask != 0xffffffffU) {
    vqmorph::emulator::fault("only shuffles of a whole warp are emulated");
  }
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  bits = vqmorph::emulator::warp_exchange(-1, bits, lanes);
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

template <class T>
T atomicAdd(T* address, T value) {
  return std::exchange(*address, *address + value);
}

inline int __popcll(std::uint64_t value) { return std::popcount(value); }
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

#define VQ_THRUST_POLICY(stream) thrust::host

namespace vqmorph::cuda {

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, cudaStream_t stream,
            const Arguments&... arguments) {
  check(emulator::defect() == "launch" ? cudaErrorNoKernelImageForDevice : cudaGetLastError(),
        "a kernel launch");
  // As on a GPU, the arguments are copied at the launch, and a graph replays those copies.
  emulator::enqueue(stream, [=] {
    if (emulator::defect() != "idle") {
      emulator::run_grid(grid, block, [&] { kernel(arguments...); });
    }
  });
}

}  // namespace vqmorph::cuda
