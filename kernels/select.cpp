#include "kernels/select.hpp"

#include "base/error.hpp"
#include "kernels/cpu/backend.hpp"
#include "kernels/cuda/backend.hpp"

namespace vqmorph {

Selection select_backend(Device device, int turn) {
  if (device == Device::kCpu) {
    return {make_cpu_backend(), "--device asks for it"};
  }
  try {
    return {make_cuda_backend(turn),
            device == Device::kCuda ? "--device asks for it" : "a usable GPU was found"};
  } catch (const std::runtime_error& error) {
    if (device == Device::kCuda) {
      fail("--device cuda: {}", error.what());
    }
    return {make_cpu_backend(), error.what()};
  }
}

}  // namespace vqmorph
