#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/code_matrix.hpp"
#include "io/formats/fits_file.hpp"
#include "io/tables/table.hpp"

namespace vqmorph::io {

/// A column with a whole index map in each cell.
struct CodeColumn {
  std::string name;
  const CodeMatrix* codes;
  bool wide;  ///< 16 bits a code, not 8.
};

/// Appends an empty binary table with these columns, which becomes the current HDU. Its text cells
/// hold the longest of those given, and at least `width` bytes of an id or 24 of other words.
void create_table(const FitsFile& file, const std::string& name, const Table& table,
                  const std::vector<CodeColumn>& code_columns = {}, std::size_t width = 1);
void append_rows(const FitsFile& file, const Table& table,
                 const std::vector<CodeColumn>& code_columns = {});

inline void write_table(const FitsFile& file, const std::string& name, const Table& table) {
  create_table(file, name, table);
  append_rows(file, table);
}

/// Reads the table that is the file's current HDU.
class TableReader {
 public:
  explicit TableReader(const FitsFile& file);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] const Texts& names() const { return names_; }
  [[nodiscard]] bool has(const std::string& name) const;

  /// Whether this is a column of single numbers.
  [[nodiscard]] bool has_numbers(const std::string& name) const;
  [[nodiscard]] bool has_texts(const std::string& name) const;
  /// Rows that fit the library's buffers. Several columns are read fastest in such blocks.
  [[nodiscard]] Index block() const;

  /// The id column, if there is one.
  [[nodiscard]] std::optional<Ids> ids(Range rows = {}) const;
  [[nodiscard]] Ids ids(std::size_t column, Range rows) const;
  /// Any column's cells as they would be written in a text table; empty if they are arrays.
  [[nodiscard]] Texts texts(std::size_t column, Range rows) const;
  [[nodiscard]] CodeMatrix codes(const std::string& name, Range rows = {}) const;
  /// A column of single integers, reals or texts. A null integer is -1.
  [[nodiscard]] Column column(const std::string& name, Range rows = {}) const;

 private:
  struct Format {
    int number;
    int type;
    Index repeat;
    Index width;
  };

  [[nodiscard]] Format format_of(const std::string& name) const;
  [[nodiscard]] Format format_of(std::size_t column) const;
  [[nodiscard]] Texts characters(const Format& format, Range rows) const;
  [[nodiscard]] Texts ascii_texts(const Format& format, Range rows) const;
  template <class T>
  [[nodiscard]] std::vector<T> read(const Format& format, int as_type, Range rows) const;

  const FitsFile* file_;
  Index rows_ = 0;
  bool ascii_ = false;
  Texts names_;
};

}  // namespace vqmorph::io
