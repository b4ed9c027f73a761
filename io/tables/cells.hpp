// The values in the cells of users' tables.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace vqmorph::io {

/// NaN for an empty cell or a word for one, 1 and 0 for true and false, and nothing if it is not a
/// number. A comma is the decimal mark.
std::optional<double> parse_cell(const std::string& cell);

/// Whether it is a number that is written with digits.
bool is_number(const std::string& cell);

/// Of a cell of the column image_crc; nothing if it is empty.
std::optional<std::int64_t> image_crc_in(const std::string& cell);

/// The degrees in a unit, if it is one of angle.
std::optional<double> degrees_in(const std::string& unit);

/// Degrees from a sexagesimal angle, such as -00:30:15, "12 30 45.1" or 187d41m. Its first part is
/// in hours if it is marked h, or if it is not marked and `hours` is set.
std::optional<double> parse_sexagesimal(const std::string& cell, bool hours);

/// An id without what a spreadsheet or a data frame puts around it: ="7", '=x, 7.0 and 7.0e+00.
std::string bare_id(const std::string& cell);

/// Whether an id has been rounded by a spreadsheet or by floating point, as 1.23765E+18 has.
bool has_lost_digits(const std::string& id);

}  // namespace vqmorph::io
