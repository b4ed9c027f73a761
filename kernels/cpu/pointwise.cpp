#include <algorithm>

#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/plans.hpp"

namespace vqmorph::cpu {
namespace {

/// `bias` is the bias repeated to the length of a run, which starts at channel 0.
VQ_VECTORISED void apply(const Pointwise& op, const float* bias, Index first, Index count) {
  float* __restrict values = thread_scratch(2 * count);
  float* __restrict operand = values + count;
  const Epilogue& epilogue = op.epilogue;
  load(op.input, first, count, values);
  if (epilogue.bias) {
    for (Index i = 0; i < count; ++i) {
      values[i] += bias[i];
    }
  }
  if (epilogue.gate) {
    load(epilogue.gate, first, count, operand);
    for (Index i = 0; i < count; ++i) {
      values[i] = operand[i] > 0 ? values[i] : 0;
    }
  }
  if (epilogue.add) {
    load(epilogue.add, first, count, operand);
    for (Index i = 0; i < count; ++i) {
      values[i] += operand[i];
    }
  }
  if (epilogue.relu) {
    for (Index i = 0; i < count; ++i) {
      values[i] = values[i] < 0 ? 0 : values[i];
    }
  }
  store(values, count, op.output, first);
}

}  // namespace

Operation plan(const Pointwise& op) {
  const Index channels = std::max<Index>(op.epilogue.bias.size, 1);
  const Index run = round_up(kRun, channels);
  return [op, channels, run, bias = std::vector<float>(run)]() mutable {
    if (op.epilogue.bias) {
      load(op.epilogue.bias, 0, channels, bias.data());
      for (Index i = channels; i < run; ++i) {
        bias[i] = bias[i - channels];
      }
    }
#pragma omp parallel for
    for (Index first = 0; first < op.output.size; first += run) {
      apply(op, bias.data(), first, std::min(run, op.output.size - first));
    }
  };
}

}  // namespace vqmorph::cpu
