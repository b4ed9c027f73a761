#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "kernels/tensor.hpp"

namespace vqmorph::emulator {

/// Device memory as a vendor library sees it.
struct Storage {
  void* data;
  Dtype type;

  [[nodiscard]] float get(Index i) const {
    return visit([i](auto* values) { return static_cast<float>(values[i]); });
  }
  void set(Index i, float value) const {
    visit([=](auto* values) {
      values[i] = value;
      return value;
    });
  }

 private:
  float visit(auto use) const {  // NOLINT(modernize-use-nodiscard): a store has no result.
    if (type == Dtype::kF32) {
      return use(static_cast<float*>(data));
    }
    return type == Dtype::kF16 ? use(static_cast<__half*>(data))
                               : use(static_cast<__nv_bfloat16*>(data));
  }
};

}  // namespace vqmorph::emulator
