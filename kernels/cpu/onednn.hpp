#pragma once

#include <string>

#include "kernels/backend.hpp"

namespace vqmorph::cpu::onednn {

Operation plan(const Convolve& op);
Operation plan(const WeightGradient& op);

/// A matrix whose stored rows are `step` floats apart, or its transpose.
struct Factor {
  const float* values = nullptr;
  Index step = 0;
  bool transposed = false;
};

/// product (rows x columns, with its rows `step` apart) = left (rows x inner) x right.
void multiply(Index rows, Index inner, Index columns, Factor left, Factor right, float* product,
              Index step);

/// What the processor has, less what the variable ONEDNN_MAX_CPU_ISA rules out.
bool has_avx2();
bool has_avx512();
/// Whether oneDNN will multiply bf16 in hardware. Its emulation is slower than fp32.
bool has_bf16();
/// Whether it will do so on Intel's matrix units.
bool has_amx();
std::string version();

}  // namespace vqmorph::cpu::onednn
