#include "io/tables/foreign_formats.hpp"

#include <array>

#include "io/text.hpp"

namespace vqmorph::io {
namespace {

/// Its header lies between bars, and its rows do not.
bool is_ipac(std::string_view text) {
  const std::string_view last = text.substr(text.find_last_of("\r\n") + 1);
  while (text.find_first_of("\\\r\n") == 0) {
    take_line(text);
  }
  return text.starts_with('|') && last.find('|') == std::string_view::npos &&
         last.find_first_of("+#") != 0;
}

/// Its header is a comment for each column, as in: #   1 NUMBER
bool is_sextractor(std::string_view text) {
  for (const char* number : {"1", "2"}) {
    const auto words = split(take_line(text), " ");
    text = trim(text);
    if (words.size() < 3 || words[0] != "#" || words[1] != number ||
        words[2].find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != std::string::npos) {
      return false;
    }
  }
  return true;
}

TableConverter& current_converter() {
  static TableConverter current = nullptr;
  return current;
}

}  // namespace

void set_table_converter(TableConverter converter) { current_converter() = converter; }

std::string in_readable_format(const Path& path, std::string bytes) {
  struct Format {
    bool found;
    std::string_view name;
    std::string_view in_astropy;
  };
  const std::string_view text = trim(bytes);
  const auto near_start = [&](std::size_t reach, std::string_view mark) {
    return text.substr(0, reach).find(mark) != std::string_view::npos;
  };
  for (const auto& [found, name, in_astropy] : std::array<Format, 11>{
           {{bytes.starts_with("PAR1"), "a Parquet file", "parquet"},
            {bytes.starts_with("\x89HDF"), "an HDF5 file", "hdf5"},
            {near_start(1024, "<VOTABLE"), "a VOTable", "votable"},
            {!text.starts_with('#') && near_start(8192, "Byte-by-byte Description"),
             "a machine-readable table (MRT)", "ascii.mrt"},
            {text.starts_with("\\begin{table"), "a LaTeX table", "ascii.latex"},
            {text.starts_with("\\begin{deluxetable"), "an AASTeX table", "ascii.aastex"},
            {text.starts_with("<HEADER>"), "a HEASARC table", "ascii.tdat"},
            {text.starts_with('<') && near_start(1024, "<html"), "an HTML table", "ascii.html"},
            {text.starts_with("#K "), "a DAOphot table", "ascii.daophot"},
            {is_ipac(text), "an IPAC table", "ascii.ipac"},
            {is_sextractor(text), "a SExtractor catalogue", "ascii.sextractor"}}}) {
    if (found && current_converter() != nullptr) {
      return current_converter()(path, in_astropy);
    }
    if (found) {
      fail(
          "{}: is {}, which only the Python package's commands read; or convert it with astropy, "
          "as "
          "Table.read(FILE, format=\"{}\").write(\"table.ecsv\")",
          path.string(), name, in_astropy);
    }
  }
  if (bytes.starts_with("PK\3\4")) {
    fail("{}: is a zip file or a spreadsheet; unpack it, or save it as CSV", path.string());
  }
  return bytes;
}

}  // namespace vqmorph::io
