#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "base/observer.hpp"

namespace vqmorph {

/// A library's message as a command gives it: `radius_unit` becomes --radius-unit.
std::string with_flags(const std::string& text);

/// The same without control characters, which a name or an id could send to the terminal.
std::string one_line(const std::string& text);

/// Messages and progress, on standard error. Progress is a bar that is redrawn on a terminal, and
/// an occasional line in a log. A task that takes under a second shows none.
class Console {
 public:
  Console() = default;
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { erase_bar(); }

  /// It also holds back signals during uninterrupted work, and cancels when one is waiting.
  Observer observer();

  void note(const std::string& message);
  /// On standard output.
  void print(const std::string& text);
  void erase_bar();

  bool quiet = false;

 private:
  using Clock = std::chrono::steady_clock;

  void show(const Progress& progress);

  Progress first_;  ///< Of the present task.
  Clock::time_point start_;
  double next_report_ = 0;
  bool bar_shown_ = false;
};

}  // namespace vqmorph
