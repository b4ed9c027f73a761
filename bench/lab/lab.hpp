// To add a kernel, put a file in bench/lab/variants (.cpp for the CPU, .cu for CUDA) with a
// function that plans it and one line that enters it. docs/research.md has an example.
#pragma once

#include "kernels/variants.hpp"

namespace vqmorph::lab {

/// One way to do the operation Op. The members are as in KernelVariant.
template <class Op>
struct Variant {
  std::string device;
  std::string name;
  std::function<Operation(Arena&, const Op&)> plan;
};

template <class Op>
bool enter(const Variant<Op>& variant) {
  kernel_variants().push_back({variant.device, variant.name, name_of(OperationSpec(Op{})),
                               [plan = variant.plan](Arena& arena, const OperationSpec& spec) {
                                 return plan(arena, std::get<Op>(spec));
                               }});
  return true;
}

}  // namespace vqmorph::lab
