#pragma once

#include <string>

#include "base/observer.hpp"
#include "kernels/select.hpp"

namespace vqmorph {

/// Where a call does its work.
struct Compute {
  Device device = Device::kAuto;
  int threads = 0;       ///< Of the CPU; 0 for OpenMP's usual number.
  std::string kernel{};  ///< A variant from the kernel lab, to use in place of the shipped kernel.

  bool operator==(const Compute&) const = default;
};

/// Sets the number of threads that this thread's parallel work uses, for as long as it lives.
class ScopedThreads {
 public:
  /// 0 changes nothing.
  explicit ScopedThreads(int threads);
  ScopedThreads(const ScopedThreads&) = delete;
  ScopedThreads& operator=(const ScopedThreads&) = delete;
  ~ScopedThreads();

 private:
  int before_;
};

/// As select_backend does. With a variant of a kernel, the CPU must pass the trial too.
DeviceChoice open_device(const Compute& compute, const GpuTrial& trial, int turn = 0);

/// Says which device it is, and why.
void announce(const DeviceChoice& device, const Observer& observer);

}  // namespace vqmorph
