// To add a kernel, put a file in bench/lab/variants (.cpp for the CPU, .cu for CUDA) with a
// function that plans it and one line that enters it. docs/kernel-lab.md has an example.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "kernels/arena.hpp"

namespace vqmorph::lab {

/// One way to do the operation Op, which is Quantise or Hamming.
template <class Op>
struct Variant {
  std::string device;  ///< "cpu" or "cuda".
  std::string name;
  /// The arena is for scratch memory, and outlives the operation.
  std::function<Operation(Arena&, const Op&)> plan;
};

template <class Op>
std::vector<Variant<Op>>& variants() {
  static std::vector<Variant<Op>> all;
  return all;
}

template <class Op>
bool enter(Variant<Op> variant) {
  variants<Op>().push_back(std::move(variant));
  return true;
}

}  // namespace vqmorph::lab
