#include "kernels/cpu/epilogue.hpp"

#include <algorithm>
#include <array>

#include "kernels/cpu/floats.hpp"

namespace vqmorph::cpu {
namespace {

/// At most kRun values.
VQ_VECTORISED void apply(const Epilogue& epilogue, const float* __restrict bias,
                         float* __restrict values, Index first, Index count) {
  std::array<float, kRun> buffer;
  if (epilogue.bias) {
    for (Index i = 0; i < count; ++i) {
      values[i] += bias[i];
    }
  }
  if (epilogue.gate) {
    const float* gate = floats_of(epilogue.gate, first, count, buffer.data());
    for (Index i = 0; i < count; ++i) {
      values[i] = gate[i] > 0 ? values[i] : 0;
    }
  }
  if (epilogue.add) {
    const float* add = floats_of(epilogue.add, first, count, buffer.data());
    for (Index i = 0; i < count; ++i) {
      values[i] += add[i];
    }
  }
  if (epilogue.relu) {
    for (Index i = 0; i < count; ++i) {
      values[i] = values[i] < 0 ? 0 : values[i];
    }
  }
}

}  // namespace

EpilogueWriter::EpilogueWriter(const Epilogue& epilogue, Tensor output)
    : epilogue_(epilogue),
      output_(output),
      bias_(round_up(kRun, std::max<Index>(epilogue.bias.size, 1))) {}

void EpilogueWriter::read_bias() {
  for (Index first = 0; epilogue_.bias && first < run(); first += epilogue_.bias.size) {
    load(epilogue_.bias, 0, epilogue_.bias.size, &bias_[first]);
  }
}

void EpilogueWriter::operator()(float* values, Index first, Index count) const {
  for (Index done = 0; done < count;) {
    const Index channel = done % run();
    const Index part = std::min({kRun, run() - channel, count - done});
    apply(epilogue_, &bias_[channel], values + done, first + done, part);
    store(values + done, part, output_, first + done);
    if (epilogue_.rectified) {
      apply({.relu = true}, nullptr, values + done, first + done, part);
      store(values + done, part, epilogue_.rectified, first + done);
    }
    done += part;
  }
}

}  // namespace vqmorph::cpu
