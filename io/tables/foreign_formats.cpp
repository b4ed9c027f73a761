#include "io/tables/foreign_formats.hpp"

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

}  // namespace

void refuse_foreign_format(const Path& path, std::string_view bytes) {
  const auto refuse_if = [&](bool found, std::string_view name, std::string_view in_astropy) {
    if (found) {
      fail(
          "{}: is {}, which this program does not read; convert it with astropy, as "
          "Table.read(FILE, format=\"{}\").write(\"table.ecsv\")",
          path.string(), name, in_astropy);
    }
  };
  const std::string_view text = trim(bytes);
  refuse_if(bytes.starts_with("PAR1"), "a Parquet file", "parquet");
  refuse_if(bytes.starts_with("\x89HDF"), "an HDF5 file", "hdf5");
  refuse_if(text.substr(0, 1024).find("<VOTABLE") != std::string_view::npos, "a VOTable",
            "votable");
  refuse_if(is_ipac(text), "an IPAC table", "ascii.ipac");
  refuse_if(is_sextractor(text), "a SExtractor catalogue", "ascii.sextractor");
  if (bytes.starts_with("PK\3\4")) {
    fail("{}: is a zip file or a spreadsheet; unpack it, or save it as CSV", path.string());
  }
}

}  // namespace vqmorph::io
