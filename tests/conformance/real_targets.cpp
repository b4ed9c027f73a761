#include "kernels/cpu/backend.hpp"
#include "kernels/cuda/backend.hpp"
#include "tests/conformance/fixture.hpp"

namespace vqmorph::test {

std::vector<Target> targets() {
  const auto gpu = [] { return make_cuda_backend(); };
  return {{"cpu_fp32", make_cpu_backend, Dtype::kF32},
          {"cpu_bf16", make_cpu_backend, Dtype::kBf16},
          {"gpu_fp32", gpu, Dtype::kF32, false, true},
          {"gpu_fp16", gpu, Dtype::kF16, false, true},
          {"gpu_fastest", gpu, std::nullopt, false, true}};
}

}  // namespace vqmorph::test
