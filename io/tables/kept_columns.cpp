#include "io/tables/kept_columns.hpp"

#include "base/columns.hpp"
#include "io/tables/cells.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

/// As a name such as 007 or 1237648720693755918 is, which a real would change.
bool is_a_name(const std::string& cell) {
  return !cell.empty() && cell.find_first_not_of("0123456789") == std::string::npos &&
         (cell.size() > 15 || (cell.size() > 1 && cell.front() == '0'));
}

}  // namespace

Column kept_column(const std::string& name, Texts cells) {
  Column column{describe_column(lower(name)).text.empty() ? name : "catalogue_" + name, {}};
  if (auto whole = as_integers(cells)) {
    column.values = *std::move(whole);
    return column;
  }
  Reals reals;
  for (const std::string& cell : cells) {
    const std::optional<double> number = is_a_name(cell) ? std::nullopt : parse_cell(cell);
    if (!number) {
      column.values = std::move(cells);
      return column;
    }
    reals.push_back(*number);
  }
  column.values = std::move(reals);
  return column;
}

}  // namespace vqmorph::io
