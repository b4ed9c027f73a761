#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "kernels/backend.hpp"

namespace vqmorph {

enum class Device : std::uint8_t { kAuto, kCpu, kCuda };

struct DeviceChoice {
  std::unique_ptr<Backend> backend;
  std::string reason;
};

/// Does on a GPU a little of the work that it is wanted for, and throws if it cannot. Most faults
/// of a driver or a library show only then.
using GpuTrial = std::function<void(Backend&)>;

/// `kAuto` takes the GPU if it opens and passes the trial, and otherwise the CPU; `kCuda` throws
/// instead. Processes that share a machine take its GPUs in `turn`.
DeviceChoice select_backend(Device device, const GpuTrial& trial = {}, int turn = 0);

}  // namespace vqmorph
