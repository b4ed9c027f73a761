#pragma once

#include <string>
#include <vector>

#include "base/code_matrix.hpp"
#include "io/formats/fits_table.hpp"
#include "io/images/sources.hpp"
#include "io/tables/ids.hpp"

namespace vqmorph::io {

inline constexpr int kCodesFormat = 1;

/// The checksum of no image.
inline constexpr std::int64_t kUnknownImage = -1;

struct CodesFile {
  Ids ids;
  CodeMatrix codes;
  CodeMatrix rotated;  ///< Of a randomly rotated copy of each galaxy; may be empty.
  Index codebook = 0;  ///< 0 if unknown.
  Provenance provenance;
  Sources sources;
  Table measurements{};  ///< The flags, the type, and any other columns of single numbers.
  Table positions{};     ///< ra and dec; or empty if no galaxy's are known.
  /// Of each galaxy's central pixels, to tell whether an image is the one that was encoded. Files
  /// of the first release have none.
  Integers image_crcs{};
  Reals rotated_late{};  ///< The p_late of each rotated copy, if the model gives one.

  /// Empties `positions` if they are all unknown.
  void drop_unknown_positions();
  /// These rows, without their rotated copies or the record of their images' files.
  [[nodiscard]] CodesFile select(std::span<const Index> rows) const;
  /// The same, of those rows of a range that it has.
  [[nodiscard]] CodesFile slice(Range rows) const;
  /// The same, of the rows that have one of these ids.
  [[nodiscard]] CodesFile with_ids(const Ids& wanted) const;
  /// Adds the rows of such a selection, and keeps only the columns that both have.
  void append(const CodesFile& more);
};

/// All of its columns but the codes themselves, in the order of a file's.
Table plain_columns(const CodesFile& contents, Column ids);
/// The reverse, but for the ids. Columns that a file's reader would pass over are left out. Throws
/// if the rows are of several models.
void set_plain_columns(CodesFile& contents, const Table& table);

/// Writes a codes file a part at a time. All but the rows comes from the first part.
class CodesWriter {
 public:
  /// A column of text has room for any cell of the one of its name in `longest`.
  CodesWriter(const Path& path, const CodesFile& first, IdKind ids, const Table& longest = {});

  void append(const CodesFile& part) const;
  /// `home` is the folder in which the file will end up. The sources' full paths go beside it.
  void close(const Sources& sources, const Path& home);

 private:
  FitsFile file_;
  IdKind ids_;
};

/// Also reads the table of Cheng et al.'s scripts: sdss_objid, f0, f1 and so on.
class CodesReader {
 public:
  /// The ids and codes, all but the rotated copies, or all.
  enum class Wanted : std::uint8_t { kCodes, kUnrotated, kAll };

  /// Of the file, or of a run's folder.
  explicit CodesReader(const Path& path);
  CodesReader(const CodesReader&) = delete;
  CodesReader& operator=(const CodesReader&) = delete;
  ~CodesReader() = default;

  [[nodiscard]] Index rows() const { return table_.rows(); }
  [[nodiscard]] bool has_rotated() const { return table_.has("code_rotated"); }

  [[nodiscard]] CodesFile read(Range rows, Wanted wanted = Wanted::kAll) const;
  /// Reads the whole table, and throws if it has been damaged. `read` does not check.
  void verify() const;
  /// Throws if it is damaged, or if an id occurs twice.
  [[nodiscard]] CodesFile read_all(Wanted wanted = Wanted::kAll) const;

 private:
  [[nodiscard]] CodeMatrix read_code_columns(Range rows) const;

  FitsFile file_;
  TableReader table_;
  CodesFile header_;
};

inline Path codes_in(const Path& path) { return file_in(path, "codes.fits"); }

void write_codes(const Path& path, const CodesFile& contents, const Path& home);
inline CodesFile read_codes(const Path& path) { return CodesReader(path).read_all(); }

}  // namespace vqmorph::io
