#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "kernels/backend.hpp"

namespace vqmorph {

enum class Device : std::uint8_t { kAuto, kCpu, kCuda };

struct Selection {
  std::unique_ptr<Backend> backend;
  std::string reason;
};

/// `kAuto` takes the GPU if it can be opened and the CPU otherwise; `kCuda` throws instead.
Selection select_backend(Device device, int turn = 0);

}  // namespace vqmorph
