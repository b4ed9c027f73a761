#pragma once

#include <string>

#include "kernels/backend.hpp"

namespace vqmorph::cpu::onednn {

Operation plan(const Convolve& op);
Operation plan(const WeightGradient& op);

/// product (rows x columns) = left (rows x inner) x right, which is stored as inner x columns or,
/// if `transposed`, as columns x inner.
void multiply(Index rows, Index inner, Index columns, const float* left, const float* right,
              bool transposed, float* product);

/// What the processor has, less what the variable ONEDNN_MAX_CPU_ISA rules out.
bool has_avx2();
bool has_avx512();
/// Whether oneDNN will multiply bf16 in hardware. Its emulation is slower than fp32.
bool has_bf16();
/// Whether it will do so on Intel's matrix units.
bool has_amx();
std::string version();

}  // namespace vqmorph::cpu::onednn
