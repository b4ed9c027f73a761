#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/code_matrix.hpp"
#include "io/fits_file.hpp"
#include "io/table.hpp"

namespace vqmorph::io {

/// A column with a whole index map in each cell.
struct CodeColumn {
  std::string name;
  const CodeMatrix* codes;
  bool wide;  ///< 16 bits a code, not 8.
};

/// Appends a binary table, which becomes the current HDU.
void write_table(const FitsFile& file, const std::string& name, const Table& table,
                 const std::vector<CodeColumn>& code_columns = {});

/// Reads the table that is the file's current HDU.
class TableReader {
 public:
  explicit TableReader(const FitsFile& file);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] bool has(const std::string& name) const;

  /// The id column, if there is one.
  [[nodiscard]] std::optional<Ids> ids() const;
  [[nodiscard]] CodeMatrix codes(const std::string& name) const;

 private:
  struct Format {
    int number;
    int type;
    Index repeat;
  };

  [[nodiscard]] Format format_of(const std::string& name) const;
  template <class T>
  [[nodiscard]] std::vector<T> read(const Format& format, int as_type) const;

  const FitsFile* file_;
  Index rows_ = 0;
  std::vector<std::string> names_;
};

}  // namespace vqmorph::io
