#include "kernels/select.hpp"

#include "base/error.hpp"
#include "kernels/cpu/backend.hpp"
#include "kernels/cuda/backend.hpp"

namespace vqmorph {

DeviceChoice select_backend(Device device, const GpuTrial& trial, int turn) {
  if (device == Device::kCpu) {
    return {make_cpu_backend(), "`device` asks for it"};
  }
  try {
    std::unique_ptr<Backend> gpu = make_cuda_backend(turn);
    if (trial) {
      trial(*gpu);
    }
    return {std::move(gpu),
            device == Device::kCuda ? "`device` asks for it" : "a usable GPU was found"};
  } catch (const std::exception& error) {
    if (device == Device::kCuda) {
      fail("`device` cuda: {}", error.what());
    }
    return {make_cpu_backend(), error.what()};
  }
}

}  // namespace vqmorph
