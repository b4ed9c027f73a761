#include "kernels/cuda/context.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace vqmorph::cuda {

void require_32_bit_indices(Index count) {
  constexpr Index kIdleInLastBlock = 1024;
  if (count > INT32_MAX - kIdleInLastBlock) {
    fail("a tensor is too large for the GPU kernels; lower `batch` or `width`");
  }
}

Context::Context(Card card) : card_(card) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
  stream_.reset(stream, cudaStreamDestroy);
}

cudnnHandle_t Context::cudnn_handle() {
  if (!cudnn_) {
    cudnnHandle_t handle = nullptr;
    check(cudnn().create(&handle), "cudnnCreate");
    cudnn_.reset(handle, cudnn().destroy);
    check(cudnn().set_stream(handle, stream()), "cudnnSetStream");
  }
  return cudnn_.get();
}

cublasHandle_t Context::cublas_handle() {
  if (!cublas_) {
    cublasHandle_t handle = nullptr;
    check(cublas().create(&handle), "cublasCreate");
    cublas_.reset(handle, cublas().destroy);
    check(cublas().set_stream(handle, stream()), "cublasSetStream");
    // Without a workspace of ours cuBLAS would allocate inside a captured graph. Setting the stream
    // discards the workspace, so this comes second.
    constexpr Index kWorkspace = Index{32} << 20;
    cublas_workspace_ = allocate(kWorkspace);
    check(cublas().set_workspace(handle, cublas_workspace_.get(), kWorkspace),
          "cublasSetWorkspace");
    check(cublas().set_math_mode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
          "cublasSetMathMode");
  }
  return cublas_.get();
}

std::shared_ptr<void> Context::allocate(Index bytes) const {
  bytes = std::max<Index>(bytes, 1);
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), fmt::format("cudaMalloc of {} MiB", bytes >> 20));
  std::shared_ptr<void> owner(memory, cudaFree);
  check(cudaMemsetAsync(memory, 0, bytes, stream()), "cudaMemsetAsync");
  return owner;
}

void Context::start_copy(void* to, const void* from, Index bytes) const {
  if (bytes > 0) {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "cudaMemcpyAsync");
  }
}

void Context::copy(void* to, const void* from, Index bytes) const {
  start_copy(to, from, bytes);
  synchronize();
}

void Context::synchronize() const {
  check(cudaStreamSynchronize(stream()), "cudaStreamSynchronize");
}

void* Context::workspace(Index bytes) {
  if (bytes > workspace_bytes_) {
    workspace_bytes_ = 0;
    workspace_ = nullptr;  // This waits for the kernels that use it.
    workspace_ = allocate(bytes);
    workspace_bytes_ = bytes;
  }
  return workspace_.get();
}

void Context::trim_workspace() {
  if (workspace_bytes_ > Index{64} << 20) {
    workspace_bytes_ = 0;
    workspace_ = nullptr;
  }
}

}  // namespace vqmorph::cuda
