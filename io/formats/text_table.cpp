#include "io/formats/text_table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace vqmorph::io {
namespace {

std::string show(std::int64_t value, int /*decimals*/) { return std::to_string(value); }
std::string show(double value, int decimals) {
  return std::isnan(value) ? "-" : fmt::format("{:.{}f}", value, decimals);
}
std::string show(const std::string& value, int /*decimals*/) { return value.empty() ? "-" : value; }

}  // namespace

std::string format_table(const Table& table, int decimals) {
  constexpr Index kMaxRows = 100;
  const Index rows = table.front().size();
  Texts lines(1 + std::min(rows, kMaxRows));
  for (const Column& column : table) {
    Texts cells{column.name};
    for (Index row = 0; row + 1 < std::ssize(lines); ++row) {
      cells.push_back(
          std::visit([=](const auto& all) { return show(all[row], decimals); }, column.values));
    }
    if (rows > 0 && std::visit(
                        [](const auto& all) {
                          return std::ranges::all_of(
                              all, [](const auto& cell) { return show(cell, 0) == "-"; });
                        },
                        column.values)) {
      continue;
    }
    const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
    for (std::size_t i = 0; i < lines.size(); ++i) {
      // Names are long, and come last. They read best from the left.
      const std::size_t room = column.name == "name" ? cells[i].size() : width;
      lines[i] += fmt::format("{:>{}}", cells[i], room + (lines[i].empty() ? 0 : 2));
    }
  }
  if (rows > kMaxRows) {
    lines.push_back(fmt::format("and {} more", rows - kMaxRows));
  }
  return fmt::format("{}\n", fmt::join(lines, "\n"));
}

}  // namespace vqmorph::io
