#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace vqmorph {

/// Throws the one-line message that `main` will print. Name the file or the call in it.
template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw std::runtime_error(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace vqmorph
