#include <algorithm>
#include <array>
#include <string>

#include "base/error.hpp"
#include "kernels/cuda/vendor.hpp"

namespace vqmorph::cuda {

void check(cudaError_t status, std::string_view call) {
  if (status != cudaSuccess) {
    fail("{} failed: {}", call, cudaGetErrorString(status));
  }
}

void check(cudnnStatus_t status, std::string_view call) {
  if (status != CUDNN_STATUS_SUCCESS) {
    std::array<char, 1024> buffer{};
    cudnn().last_error(buffer.data(), buffer.size() - 1);
    std::string reason = buffer.data();
    std::ranges::replace(reason, '\n', ' ');
    fail("{} failed: {}{}", call, cudnn().error_string(status),
         reason.empty() ? "" : " (" + reason + ")");
  }
}

void check(cublasStatus_t status, std::string_view call) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    fail("{} failed: {}", call, cublas().error_string(status));
  }
}

}  // namespace vqmorph::cuda
