#include "io/results/skipped.hpp"

#include <utility>

#include "io/formats/csv.hpp"
#include "io/images/input_files.hpp"

namespace vqmorph::io {

std::string Skipped::message() const {
  return id == stem_of(file) || id.empty() ? fmt::format("{}: {}", file, reason)
                                           : fmt::format("{}: galaxy {}: {}", file, id, reason);
}

void append_skipped(const Path& path, const std::vector<Skipped>& rows) {
  if (!rows.empty()) {
    append_to_file(path, format_csv({column_of<Texts>("id", rows, &Skipped::id),
                                     column_of<Texts>("file", rows, &Skipped::file),
                                     column_of<Texts>("reason", rows, &Skipped::reason)},
                                    !std::filesystem::exists(path)));
  }
}

std::vector<Skipped> read_skipped(const Path& path) {
  std::vector<Skipped> rows;
  if (std::filesystem::exists(path)) {
    bool header = true;
    parse_csv(read_file(path), ',', [&](const Texts& cells) {
      if (!std::exchange(header, false) && cells.size() == 3) {
        rows.push_back({cells[0], cells[1], cells[2]});
      }
    });
  }
  return rows;
}

}  // namespace vqmorph::io
