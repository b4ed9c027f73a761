#pragma once

#include <array>
#include <csignal>

namespace vqmorph {

/// Holds back the signals that end a process, and delivers the last one when it goes.
class DeferredSignals {
 public:
  DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals();

  /// Whether one is waiting.
  [[nodiscard]] static bool arrived();

 private:
  static constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP, SIGXCPU};
  std::array<void (*)(int), kSignals.size()> previous_{};
};

}  // namespace vqmorph
