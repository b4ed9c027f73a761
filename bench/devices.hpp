#pragma once

#include <iostream>
#include <memory>
#include <utility>
#include <vector>

#include "kernels/select.hpp"

namespace vqmorph::bench {

/// The CPU, and the GPU if there is one. Says what each is.
inline std::vector<std::unique_ptr<Backend>> open_backends() {
  std::vector<std::unique_ptr<Backend>> backends;
  backends.push_back(select_backend(Device::kCpu).backend);
  if (DeviceChoice found = select_backend(Device::kAuto); found.backend->name() != "cpu") {
    backends.push_back(std::move(found.backend));
  } else {
    std::cout << "cuda: not measured, because " << found.reason << '\n';
  }
  for (const auto& backend : backends) {
    std::cout << backend->name() << ": " << backend->description() << '\n';
  }
  return backends;
}

}  // namespace vqmorph::bench
