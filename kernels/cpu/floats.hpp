// CPU kernels compute on short fp32 runs that stay in the first-level cache. The functions here
// are all that knows how a tensor is stored, so no kernel is a template.
#pragma once

#include "base/vectorised.hpp"
#include "base/waiting.hpp"
#include "kernels/cpu/pages.hpp"
#include "kernels/tensor.hpp"

namespace vqmorph::cpu {

/// Elements in a run: a few of them fit in the first-level cache together.
inline constexpr Index kRun = 1024;

void load(Tensor from, Index offset, Index count, float* to);
/// Rounds to nearest, ties to even.
void store(const float* from, Index count, Tensor to, Index offset);

/// The tensor's own numbers from `offset` if they are fp32, and otherwise a copy in `buffer`.
inline const float* floats_of(Tensor from, Index offset, Index count, float* buffer) {
  if (from.type == Dtype::kF32) {
    return static_cast<const float*>(from.data) + offset;
  }
  load(from, offset, count, buffer);
  return buffer;
}

/// Both sizes are multiples of 8.
void transpose(const float* from, Index rows, Index columns, float* to);

/// At least `count` floats of the calling thread's own, valid until its next call.
inline float* thread_scratch(Index count) {
  thread_local FloatPages scratch;
  return scratch.at_least(count);
}

}  // namespace vqmorph::cpu
