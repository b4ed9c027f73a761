#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "base/index.hpp"

namespace vqmorph {

/// Messages, on standard error.
struct Console {
  bool quiet = false;

  void note(std::string_view message) const;
};

/// A bar redrawn in place on a terminal, and an occasional line in a log. A task that takes under a
/// second shows nothing.
class Progress {
 public:
  /// `total` is 0 if unknown.
  Progress(const Console& console, std::string task, Index total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void update(Index done, std::string_view detail = {});

 private:
  using Clock = std::chrono::steady_clock;

  bool quiet_;
  bool terminal_;
  bool shown_ = false;
  std::string task_;
  Index total_;
  Clock::time_point start_ = Clock::now();
  double next_report_ = 1;
};

}  // namespace vqmorph
