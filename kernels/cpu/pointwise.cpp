#include <algorithm>

#include "kernels/cpu/epilogue.hpp"
#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/plans.hpp"

namespace vqmorph::cpu {

Operation plan(const Pointwise& op) {
  return [op, finish = EpilogueWriter(op.epilogue, op.output)]() mutable {
    finish.read_bias();
#pragma omp parallel for if (worth_threads(op.output.size))
    for (Index first = 0; first < op.output.size; first += finish.run()) {
      const Index count = std::min(finish.run(), op.output.size - first);
      float* values = thread_scratch(count);
      load(op.input, first, count, values);
      finish(values, first, count);
    }
  };
}

}  // namespace vqmorph::cpu
