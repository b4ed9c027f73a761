#include "tools/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <utility>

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

std::string one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, ' ');
  return text;
}

void Console::note(std::string_view message) const {
  if (!quiet) {
    std::cerr << one_line(std::string(message)) << '\n';
  }
}

Progress::Progress(const Console& console, std::string task, Index total, Index earlier)
    : quiet_(console.quiet),
      terminal_(isatty(STDERR_FILENO) != 0),
      task_(std::move(task)),
      total_(total),
      earlier_(earlier) {}

Progress::~Progress() {
  if (shown_ && terminal_) {
    std::cerr << "\r\x1b[K";
  }
}

void Progress::update(Index done, std::string_view detail) {
  const double elapsed = std::chrono::duration<double>(Clock::now() - start_).count();
  if (quiet_ || done == earlier_ || elapsed < next_report_) {
    return;
  }
  next_report_ = elapsed + (terminal_ ? 0.1 : 20);
  shown_ = true;
  std::string line = fmt::format("{} {}", task_, done);
  if (total_ > 0) {
    constexpr Index kWidth = 14;
    const double left =
        elapsed * static_cast<double>(total_ - done) / static_cast<double>(done - earlier_);
    line =
        fmt::format("{} [{:.<{}}] {}/{}  {} left", task_, std::string(kWidth * done / total_, '#'),
                    kWidth, done, total_, clock_time(left));
  }
  if (!detail.empty()) {
    line += fmt::format("  {}", detail);
  }
  if (terminal_) {
    std::cerr << fmt::format("\r{:.{}}\x1b[K", line, terminal_width() - 1);
  } else {
    std::cerr << line << '\n';
  }
}

}  // namespace vqmorph
