// Separators of thousands, which look like another country's decimal marks.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace vqmorph::io {

/// Which decimal mark a table's numbers show that it has. 1,5 and 1.234,5 show the comma, and 1,234
/// shows nothing.
struct DecimalMarks {
  bool comma = false;
  bool point = false;

  void include(const std::string& cell);
};

/// The cell with no separators of thousands, if it is a number. `marks` is called only if the cell
/// does not settle what they are. Nothing is returned if those do not either.
std::optional<std::string> without_thousands(const std::string& cell,
                                             const std::function<DecimalMarks()>& marks);

}  // namespace vqmorph::io
