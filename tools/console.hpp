#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "base/index.hpp"

namespace vqmorph {

/// Without control characters, which a name or an id could otherwise send to the terminal.
std::string one_line(std::string text);

/// Messages, on standard error.
struct Console {
  bool quiet = false;

  void note(std::string_view message) const;
};

/// A bar redrawn in place on a terminal, and an occasional line in a log. A task that takes under a
/// second shows nothing.
class Progress {
 public:
  /// `total` is 0 if unknown. `earlier` of it was done before this process began.
  Progress(const Console& console, std::string task, Index total, Index earlier = 0);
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
  Index earlier_;
  Clock::time_point start_ = Clock::now();
  double next_report_ = 1;
};

}  // namespace vqmorph
