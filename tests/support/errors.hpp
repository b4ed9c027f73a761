#pragma once

#include <gtest/gtest.h>

#include <exception>
#include <string>
#include <string_view>

namespace vqmorph::test {

inline testing::AssertionResult contains(std::string_view text, std::string_view part) {
  if (text.find(part) == std::string_view::npos) {
    return testing::AssertionFailure() << "'" << part << "' is not in: " << text;
  }
  return testing::AssertionSuccess();
}

/// Whether `action` throws an error whose message holds `part`.
testing::AssertionResult fails_with(std::string_view part, const auto& action) {
  try {
    action();
  } catch (const std::exception& error) {
    return contains(error.what(), part);
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace vqmorph::test
