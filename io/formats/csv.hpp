#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "io/files.hpp"
#include "io/tables/table.hpp"

namespace vqmorph::io {

/// Calls `consume` with each row's cells, trimmed. A run of spaces is one separator. Returns false
/// if a quotation is left open.
bool parse_csv(std::string_view text, char separator,
               const std::function<void(const std::vector<std::string>&)>& consume);

/// The same, with the bytes of `text` that each cell takes up. It is slower.
void locate_csv_cells(std::string_view text, char separator,
                      const std::function<void(const Texts&, std::span<const Range>)>& consume);

/// As it must be written: guarded, and quoted if need be.
std::string csv_cell(const std::string& value, char separator = ',');

/// `text`, with an apostrophe before it if a spreadsheet would otherwise run it as a formula. A
/// number never gets one.
std::string guard_formula(const std::string& text);

/// The reverse.
std::string unguard_formula(const std::string& text);

std::string format_csv(const Table& table, bool with_header = true);
void write_csv(const Path& path, const Table& table);

}  // namespace vqmorph::io
