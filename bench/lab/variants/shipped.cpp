// The kernels that vqtrain and hcluster use.
#include "bench/lab/lab.hpp"
#include "kernels/cpu/hamming.hpp"

namespace vqmorph::lab {
namespace {

const bool kEntered = [] {
  const auto shipped = [](Arena& arena, const auto& op) { return arena.backend().plan(op); };
  enter<Quantise>({"cpu", "fused", shipped});
  enter<Quantise>({"cuda", "fused", shipped});
  enter<Hamming>({"cuda", "popcount", shipped});
  for (const cpu::HammingKernel& kernel : cpu::hamming_kernels()) {
    enter<Hamming>({"cpu", std::string(kernel.name),
                    [=](Arena&, const Hamming& op) { return cpu::plan(op, kernel.row); }});
  }
  return true;
}();

}  // namespace
}  // namespace vqmorph::lab
