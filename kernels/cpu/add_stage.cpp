#include <algorithm>
#include <array>

#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/plans.hpp"

namespace vqmorph::cpu {
namespace {

VQ_VECTORISED void add_run(const AddStage& op, Index first, Index count) {
  std::array<float, kRun> buffer;
  std::array<float, kRun> residual;
  std::array<float, kRun> sum{};
  const float* quantised = floats_of(op.quantised, first, count, buffer.data());
  load(op.latents, first, count, residual.data());
  if (op.earlier) {
    load(op.earlier, first, count, sum.data());
  }
  for (Index i = 0; i < count; ++i) {
    residual[i] -= quantised[i];
    sum[i] += quantised[i];
  }
  store(residual.data(), count, op.residual, first);
  store(sum.data(), count, op.sum, first);
}

}  // namespace

Operation plan(const AddStage& op) {
  return [op] {
    for (Index first = 0; first < op.latents.size; first += kRun) {
      add_run(op, first, std::min(kRun, op.latents.size - first));
    }
    const Index stages = op.all_codes.size / op.codes.size;
    for (Index row = 0; row < op.codes.size; ++row) {
      op.all_codes.data[row * stages + op.stage] = op.codes.data[row];
    }
  };
}

}  // namespace vqmorph::cpu
