#pragma once

#include <map>
#include <span>

#include "io/tables/labels.hpp"

namespace vqmorph::io {

/// The CSV file in which the explorer keeps a user's labels. Each call reads it afresh, and other
/// columns and other galaxies' rows are kept, so the user may edit it too.
class LabelFile {
 public:
  /// By the galaxy's row.
  using Entries = std::map<Index, std::string>;

  /// `ids` must outlive it. The file need not exist yet.
  LabelFile(Path path, const Ids& ids);

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] Entries read() const;
  /// Gives these galaxies the label, or with an empty one takes theirs away. The file is on disk
  /// when this returns, and unchanged if it throws.
  Entries set(std::span<const Index> galaxies,
              const std::string& label) const;  // NOLINT(modernize-use-nodiscard)

 private:
  /// All of a file's cells. The first two columns are the id and the label.
  [[nodiscard]] Table cells_of(const Path& file) const;
  [[nodiscard]] Entries entries_in(const Table& cells) const;

  Path path_;
  const Ids* ids_;
  IdMatcher matcher_;
};

}  // namespace vqmorph::io
