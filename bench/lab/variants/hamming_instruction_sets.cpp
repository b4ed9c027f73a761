// The shipped kernel, held to each of the instruction sets that this processor has.
#include "bench/lab/lab.hpp"
#include "kernels/cpu/hamming.hpp"

namespace vqmorph::lab {
namespace {

const bool kEntered = [] {
  for (const cpu::HammingKernel& kernel : cpu::hamming_kernels()) {
    enter<Hamming>({"cpu", std::string(kernel.name),
                    [=](Arena&, const Hamming& op) { return cpu::plan(op, kernel.row); }});
  }
  return true;
}();

}  // namespace
}  // namespace vqmorph::lab
