#include "kernels/cuda/matmul.hpp"

namespace vqmorph::cuda {
namespace {

cudaDataType cuda_type(Tensor tensor) {
  switch (tensor.type) {
    case Dtype::kBf16:
      return CUDA_R_16BF;
    case Dtype::kF16:
      return CUDA_R_16F;
    default:
      return CUDA_R_32F;
  }
}

cublasOperation_t operation(Factor factor) { return factor.transposed ? CUBLAS_OP_T : CUBLAS_OP_N; }

}  // namespace

Operation plan_matmul(Context& context, Index rows, Index inner, Index columns, Factor left,
                      Factor right, Tensor product) {
  // cuBLAS reads columns where we store rows, so it sees every matrix transposed. Asking it for
  // right x left gives the transposed product, which read back by rows is the one that we want.
  return [=, handle = context.cublas_handle(), m = static_cast<int>(columns),
          n = static_cast<int>(rows), k = static_cast<int>(inner)] {
    const float one = 1;
    const float zero = 0;
    check(cublas().gemm(handle, operation(right), operation(left), m, n, k, &one, right.values.data,
                        cuda_type(right.values), right.transposed ? k : m, left.values.data,
                        cuda_type(left.values), left.transposed ? n : k, &zero, product.data,
                        cuda_type(product), m, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
          "cublasGemmEx");
  };
}

}  // namespace vqmorph::cuda
