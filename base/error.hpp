// The errors that a caller can expect. Any other exception, but for running out of memory and the
// file system's own, is a bug. A message is one line, and names an option in backticks, as `band`,
// so that a front end can spell it in its own way.
#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <stdexcept>
#include <string>
#include <utility>

namespace vqmorph {

/// A fault in the input, the files or the machine.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An option is out of range, or does not go with another. No input would make it right.
class InvalidOption : public Error {
 public:
  using Error::Error;
};

/// Nothing can be made of one galaxy's image. That galaxy is skipped, and the rest go on.
class UnusableGalaxy : public Error {
 public:
  using Error::Error;
};

/// The caller's Observer asked to stop. It is no Error, so that nothing works round it.
class Cancelled : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
};

/// Name the file or the call in the message.
template <class Kind = Error, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Kind(fmt::format(format, std::forward<Args>(args)...));
}

/// For work that can be done without: why it failed, or nothing if it did not. A bug passes
/// through.
std::string failure_of(const auto& action) {
  try {
    action();
    return "";
  } catch (const Error& error) {
    return error.what();
  } catch (const std::filesystem::filesystem_error& error) {
    return error.what();
  }
}

}  // namespace vqmorph
