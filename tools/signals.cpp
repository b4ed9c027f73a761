#include "tools/signals.hpp"

#include <atomic>
#include <tuple>

namespace vqmorph {
namespace {

/// Any thread may get the signal.
std::atomic<int> pending = 0;

}  // namespace

DeferredSignals::DeferredSignals() {
  for (std::size_t i = 0; i < kSignals.size(); ++i) {
    previous_.at(i) = std::signal(kSignals.at(i), [](int number) { pending = number; });
    if (kSignals.at(i) == SIGHUP && previous_.at(i) == SIG_IGN) {  // Under nohup.
      std::ignore = std::signal(SIGHUP, SIG_IGN);
    }
  }
}

DeferredSignals::~DeferredSignals() {
  for (std::size_t i = 0; i < kSignals.size(); ++i) {
    std::ignore = std::signal(kSignals.at(i), previous_.at(i));
  }
  if (const int number = pending.exchange(0); number != 0) {
    std::ignore = std::raise(number);
  }
}

bool DeferredSignals::arrived() { return pending != 0; }

}  // namespace vqmorph
