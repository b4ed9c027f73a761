#include "pipeline/compute.hpp"

#include <omp.h>
#include <pthread.h>

namespace vqmorph {
namespace {

/// A forked child has only the thread that forked, and would wait for ever for that thread's OpenMP
/// team. So the team is dismissed first. Each side makes a new one when it next needs it.
const int kForkHandler =
    pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);

}  // namespace

ScopedThreads::ScopedThreads(int threads) : before_(omp_get_max_threads()) {
  constexpr int kMaxThreads = 1024;
  if (threads < 0 || threads > kMaxThreads) {
    fail<InvalidOption>("`threads` is {}, and must be from 1 to {}", threads, kMaxThreads);
  }
  omp_set_num_threads(threads > 0 ? threads : before_);
}

ScopedThreads::~ScopedThreads() { omp_set_num_threads(before_); }

void announce(const DeviceChoice& device, const Observer& observer) {
  observer.note("device: {} ({}), because {}", device.backend->name(),
                device.backend->description(), device.reason);
}

}  // namespace vqmorph
