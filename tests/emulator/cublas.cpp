// cublasGemmEx as its documentation defines it: column-major, with its checks of the arguments.
#include <numeric>
#include <vector>

#include "kernels/cuda/vendor.hpp"
#include "tests/emulator/defects.hpp"
#include "tests/emulator/storage.hpp"
#include "tests/emulator/stream.hpp"

struct cublasContext {  // NOLINT(readability-identifier-naming): cuBLAS's name.
  cudaStream_t stream = nullptr;
};

namespace vqmorph::cuda {
namespace {

emulator::Storage storage(const void* data, cudaDataType type) {
  const Dtype narrow = type == CUDA_R_16F ? Dtype::kF16 : Dtype::kBf16;
  return {const_cast<void*>(data), type == CUDA_R_32F ? Dtype::kF32 : narrow};
}

/// `count` runs of `length` numbers: `step` apart within a run, and `jump` from run to run.
std::vector<float> gather(emulator::Storage from, Index count, Index length, Index jump,
                          Index step) {
  std::vector<float> values;
  for (Index run = 0; run < count; ++run) {
    for (Index i = 0; i < length; ++i) {
      values.push_back(from.get(run * jump + i * step));
    }
  }
  return values;
}

cublasStatus_t gemm(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m,
                    int n, int k, const void* alpha, const void* a, cudaDataType a_type, int lda,
                    const void* b, cudaDataType b_type, int ldb, const void* beta, void* c,
                    cudaDataType c_type, int ldc, cublasComputeType_t compute,
                    cublasGemmAlgo_t /*algorithm*/) {
  const bool plain_a = op_a == CUBLAS_OP_N;
  const bool plain_b = op_b == CUBLAS_OP_N;
  if (lda < (plain_a ? m : k) || ldb < (plain_b ? k : n) || ldc < m) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  if (compute != CUBLAS_COMPUTE_32F || a_type != b_type ||
      (c_type != a_type && c_type != CUDA_R_32F)) {
    return CUBLAS_STATUS_NOT_SUPPORTED;
  }
  emulator::enqueue(handle->stream, [=, scale = *static_cast<const float*>(alpha),
                                     keep = *static_cast<const float*>(beta)] {
    if (emulator::defect() == "idle") {
      return;
    }
    const auto rows = gather(storage(a, a_type), m, k, plain_a ? 1 : lda, plain_a ? lda : 1);
    const auto columns = gather(storage(b, b_type), n, k, plain_b ? ldb : 1, plain_b ? 1 : ldb);
    const emulator::Storage product = storage(c, c_type);
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i < m; ++i) {
        const float sum =
            std::transform_reduce(&rows[i * k], &rows[i * k] + k, &columns[j * k], 0.F);
        product.set(i + j * ldc, scale * sum + (keep == 0 ? 0 : keep * product.get(i + j * ldc)));
      }
    }
  });
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

const Cublas& cublas() {
  static constexpr Cublas kApi{
      .error_string = [](cublasStatus_t) { return "an emulated error"; },
      .create =
          [](cublasHandle_t* handle) {
            if (emulator::defect() == "cublas-handle") {
              return CUBLAS_STATUS_NOT_INITIALIZED;
            }
            *handle = new cublasContext;
            return CUBLAS_STATUS_SUCCESS;
          },
      .destroy =
          [](cublasHandle_t handle) {
            delete handle;
            return CUBLAS_STATUS_SUCCESS;
          },
      .set_stream =
          [](cublasHandle_t handle, cudaStream_t stream) {
            handle->stream = stream;
            return CUBLAS_STATUS_SUCCESS;
          },
      .set_workspace = [](cublasHandle_t, void*, size_t) { return CUBLAS_STATUS_SUCCESS; },
      .set_math_mode = [](cublasHandle_t, cublasMath_t) { return CUBLAS_STATUS_SUCCESS; },
      .gemm = gemm};
  return kApi;
}

}  // namespace vqmorph::cuda
