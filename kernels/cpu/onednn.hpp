#pragma once

#include <string>

#include "kernels/backend.hpp"

namespace vqmorph::cpu::onednn {

Operation plan(const Convolve& op);
Operation plan(const WeightGradient& op);

/// Whether oneDNN will multiply bf16 in hardware. Its emulation is slower than fp32.
bool has_bf16();
/// Whether it will do so on Intel's matrix units.
bool has_amx();
std::string version();

}  // namespace vqmorph::cpu::onednn
