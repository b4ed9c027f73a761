#include "pipeline/compute.hpp"

#include <omp.h>

#include "kernels/variants.hpp"

namespace vqmorph {

ScopedThreads::ScopedThreads(int threads) : before_(omp_get_max_threads()) {
  constexpr int kMaxThreads = 1024;
  if (threads < 0 || threads > kMaxThreads) {
    fail<InvalidOption>("`threads` is {}, and must be from 1 to {}", threads, kMaxThreads);
  }
  omp_set_num_threads(threads > 0 ? threads : before_);
  adapt_waiting();
}

ScopedThreads::~ScopedThreads() {
  omp_set_num_threads(before_);
  restore_waiting();
}

DeviceChoice open_device(const Compute& compute, const GpuTrial& trial, int turn) {
  if (compute.kernel.empty()) {
    return select_backend(compute.device, trial, turn);
  }
  DeviceChoice choice = select_backend(compute.device, {}, turn);
  choice.backend = with_variant(std::move(choice.backend), compute.kernel, trial);
  return choice;
}

void announce(const DeviceChoice& device, const Observer& observer) {
  observer.note("device: {} ({}), because {}", device.backend->name(),
                device.backend->description(), device.reason);
}

}  // namespace vqmorph
