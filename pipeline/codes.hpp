#pragma once

#include <vector>

#include "io/results/codes_file.hpp"
#include "io/results/outputs.hpp"
#include "io/results/skipped.hpp"

namespace vqmorph {

/// Each galaxy's id, code, flags and measurements: the table of a codes.fits.
struct Codes : io::CodesFile {
  std::vector<io::Skipped> skipped{};  ///< The galaxies that got no row, if they were just encoded.
  io::Path path{};                     ///< That they were loaded from, if any.

  /// From a file, or from a run's folder. Throws if it is damaged, or if an id occurs twice.
  static Codes load(const io::Path& path) { return {io::read_codes(path), {}, io::codes_in(path)}; }

  /// The same without the rotated copies, which only clustering needs.
  static Codes load_unrotated(const io::Path& path) {
    return {io::CodesReader(path).read_all(io::CodesReader::Wanted::kUnrotated),
            {},
            io::codes_in(path)};
  }

  /// For messages.
  [[nodiscard]] std::string name() const { return path.empty() ? "the table" : path.string(); }
  /// A caller may have put the table together itself. Throws unless it has a galaxy, and each
  /// column has a row for each. Throws too if it has lost a few of the columns of types.
  void require_whole() const;
  void require_unique_ids() const;

  void save(const io::Destination& to) const {
    io::Outputs::write_one(to, [&](const io::Path& file) {
      io::write_codes(file, *this, std::filesystem::absolute(to.path).parent_path());
    });
  }
};

}  // namespace vqmorph
