#include "tools/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <set>
#include <utility>

#include "io/images/sources.hpp"
#include "io/text.hpp"
#include "pipeline/recipe.hpp"
#include "tools/signals.hpp"

namespace vqmorph {
namespace {

std::string clock_time(double seconds) {
  const auto whole = std::llround(seconds);
  return whole < 3600 ? fmt::format("{}:{:02}", whole / 60, whole % 60)
                      : fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

/// A line that wraps cannot be redrawn.
std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

std::string with_flags(const std::string& text) {
  // Only these, since a user's file may have backticks in its name.
  std::set<std::string> names{
      "by",      "catalogue",  "clusters", "codes",  "column",     "compare",   "device",
      "force",   "image",      "images",   "kernel", "labels",     "labels_id", "method",
      "model",   "no_measure", "output",   "plane",  "port",       "precision", "recipe",
      "resume",  "rotated",    "sample",   "psf",    "bulge_disc", "start",     "suggest",
      "threads", "threshold",  "unlike",   "without"};
  for (const io::ReadOption& option : io::read_option_table()) {
    names.insert(option.name);
  }
  for (const Setting& setting : settings()) {
    names.insert(setting.name);
  }
  std::string result = text;
  for (const std::string& name : names) {
    result = io::replaced(result, fmt::format("`{}`", name), "--" + io::replaced(name, "_", "-"));
  }
  return result;
}

std::string one_line(const std::string& text) {
  std::string line = with_flags(text);
  std::ranges::replace_if(line, [](unsigned char letter) { return letter < ' '; }, ' ');
  return line;
}

Observer Console::observer() {
  return {[this](const Progress& progress) { show(progress); },
          [this](const std::string& message) { note(message); }, DeferredSignals::arrived,
          [this](const std::function<void()>& work) {
            const DeferredSignals deferred;
            work();
            erase_bar();
          }};
}

void Console::note(const std::string& message) {
  erase_bar();
  if (!quiet) {
    std::cerr << one_line(message) << '\n';
  }
}

void Console::print(const std::string& text) {
  erase_bar();
  if (!quiet) {
    std::cout << text << std::flush;
  }
}

void Console::erase_bar() {
  if (std::exchange(bar_shown_, false)) {
    std::cerr << "\r\x1b[K";
  }
}

void Console::show(const Progress& progress) {
  const auto& [task, done, total, detail] = progress;
  if (task != first_.task || done < first_.done) {
    erase_bar();
    first_ = progress;
    start_ = Clock::now();
    next_report_ = 1;
  }
  const double elapsed = std::chrono::duration<double>(Clock::now() - start_).count();
  if (quiet || done == first_.done || elapsed < next_report_) {
    return;
  }
  bar_shown_ = isatty(STDERR_FILENO) != 0;
  next_report_ = elapsed + (bar_shown_ ? 0.1 : 20);
  std::string line = fmt::format("{} {}", task, done);
  if (total > 0) {
    constexpr Index kWidth = 14;
    const double left =
        elapsed * static_cast<double>(total - done) / static_cast<double>(done - first_.done);
    line = fmt::format("{} [{:.<{}}] {}/{}  {} left", task, std::string(kWidth * done / total, '#'),
                       kWidth, done, total, clock_time(left));
  }
  if (!detail.empty()) {
    line += fmt::format("  {}", detail);
  }
  if (bar_shown_) {
    std::cerr << fmt::format("\r{:.{}}\x1b[K", line, terminal_width() - 1);
  } else {
    std::cerr << line << '\n';
  }
}

}  // namespace vqmorph
