#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>

#include "tests/support/errors.hpp"
#include "tests/support/folder.hpp"

namespace vqmorph::test {

/// The tests are built beside them. A path in the source would spoil ccache for other checkouts.
inline std::string programs_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

/// Runs the built programs through a shell, as a user would.
class Programs : public InFolder {
 protected:
  struct Outcome {
    int status;
    std::string out;
    std::string err;
  };

  static constexpr const char* kSmall =
      " --recipe paper --steps 12 --batch 8 --width 16 --residual-width 8";

  static Outcome run(const std::string& command) {
    const std::string line =
        "PATH='" + programs_folder() + "':$PATH; (" + command + ") >.out 2>.err";
    const int status = std::system(line.c_str());  // NOLINT(bugprone-command-processor)
    return {WEXITSTATUS(status), take(".out"), take(".err")};
  }

  static testing::AssertionResult succeeds(const std::string& command) {
    const Outcome outcome = run(command);
    return testing::AssertionResult(outcome.status == 0) << command << ": " << outcome.err;
  }

  /// With this status, one line that holds `cause`, and nothing new in the folder.
  static testing::AssertionResult refuses(const std::string& command, int status,
                                          std::string_view cause) {
    const Names before = names_in(".");
    const Outcome outcome = run(command);
    const bool clean = outcome.status == status && outcome.out.empty() && names_in(".") == before &&
                       std::ranges::count(outcome.err, '\n') == 1 && contains(outcome.err, cause);
    return testing::AssertionResult(clean)
           << command << " gave status " << outcome.status << ": " << outcome.err;
  }

  static nlohmann::json summary(const io::Path& folder) {
    return nlohmann::json::parse(io::read_file(folder / "summary.json"));
  }

 private:
  static std::string take(const char* name) {
    std::ostringstream text;
    text << std::ifstream(name).rdbuf();
    std::filesystem::remove(name);
    return text.str();
  }
};

}  // namespace vqmorph::test
