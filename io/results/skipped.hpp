#pragma once

#include <string>
#include <vector>

#include "io/files.hpp"

namespace vqmorph::io {

/// A galaxy, or a whole file, that could not be used.
struct Skipped {
  std::string id;
  std::string file;
  std::string reason;

  /// One line that names it and says why.
  [[nodiscard]] std::string message() const;
  bool operator==(const Skipped&) const = default;
};

/// Adds rows to a CSV file, which is made, with its header, only when there is one.
void append_skipped(const Path& path, const std::vector<Skipped>& rows);

/// None if there is no such file.
std::vector<Skipped> read_skipped(const Path& path);

/// The table that goes with a one-file output: its whole name, and then .skipped.csv.
inline Path skipped_table_of(Path output) { return output += ".skipped.csv"; }

}  // namespace vqmorph::io
