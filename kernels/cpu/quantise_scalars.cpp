#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/plans.hpp"
#include "kernels/quantiser_math.hpp"

namespace vqmorph::cpu {

Operation plan(const QuantiseScalars& op) {
  return [op] {
    const auto read = [](Tensor from, Index i) {
      float value = 0;
      load(from, i, 1, &value);
      return value;
    };
    const auto write = [](Tensor to, Index i, float value) { store(&value, 1, to, i); };
#pragma omp parallel for if (worth_threads(64 * op.latents.size))
    for (Index row = 0; row < op.codes.size; ++row) {
      quantise_scalars(op, row, read, write);
    }
  };
}

}  // namespace vqmorph::cpu
