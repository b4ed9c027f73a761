#pragma once

#include <functional>
#include <span>
#include <string>

#include "base/error.hpp"
#include "base/index.hpp"
#include "base/waiting.hpp"

namespace vqmorph {

/// How far a task has come. Its first report is made when it begins.
struct Progress {
  std::string task;
  Index done = 0;
  Index total = 0;  ///< 0 if unknown.
  std::string detail{};
};

/// How a long call talks to its caller, always on the caller's thread. By default it is silent.
struct Observer {
  std::function<void(const Progress&)> on_progress = [](const Progress&) {};
  /// A line that the user should see, such as why a galaxy was skipped.
  std::function<void(const std::string&)> on_note = [](const std::string&) {};
  /// Asked after each report of progress. If it says yes, the call throws Cancelled.
  std::function<bool()> cancelled = [] { return false; };
  /// Runs work that should not be cut off, such as writing results. A program can hold back its
  /// signals here, and say through `cancelled` that one is waiting.
  std::function<void(const std::function<void()>&)> uninterrupted =
      [](const std::function<void()>& work) { work(); };

  void report(const Progress& progress) const {
    adapt_waiting();
    on_progress(progress);
    if (cancelled()) {
      throw Cancelled();
    }
  }

  template <class... Args>
  void note(fmt::format_string<Args...> format, Args&&... args) const {
    on_note(fmt::format(format, std::forward<Args>(args)...));
  }

  /// A note that starts with "warning: ", because the result may not be what the user expects.
  /// Python raises these as warnings.
  template <class... Args>
  void warn(fmt::format_string<Args...> format, Args&&... args) const {
    note("warning: {}", fmt::format(format, std::forward<Args>(args)...));
  }

  void warn_of(std::span<const std::string> lines) const {
    for (const std::string& line : lines) {
      warn("{}", line);
    }
  }
};

}  // namespace vqmorph
