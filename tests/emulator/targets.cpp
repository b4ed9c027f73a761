#include "kernels/cuda/backend.hpp"
#include "tests/conformance/fixture.hpp"
#include "tests/emulator/cudnn_node.hpp"
#include "tests/emulator/stream.hpp"
#include "tests/emulator/threads.hpp"

namespace vqmorph::test {

std::vector<Target> targets() {
  using emulator::Order;
  const auto device = [](Order order, int architecture, bool fusion) {
    return [=] {
      emulator::set_order(order);
      emulator::set_architecture(architecture);
      emulator::set_fusion(fusion);
      return make_cuda_backend();
    };
  };
  return {{"emulated_fp32_forward", device(Order::kForward, 90, true), Dtype::kF32, true},
          {"emulated_fp32_reverse", device(Order::kReverse, 75, false), Dtype::kF32, true},
          {"emulated_bf16_shuffled", device(Order::kShuffled, 90, true), Dtype::kBf16, true},
          {"emulated_fp16_shuffled", device(Order::kShuffled, 75, true), Dtype::kF16, true}};
}

}  // namespace vqmorph::test
