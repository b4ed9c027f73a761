#include "io/fits_table.hpp"

#include <cmath>
#include <limits>

#include "base/error.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

template <class T>
void write_cells(const FitsFile& file, int column, Index first_row, int type,
                 const std::vector<T>& cells) {
  file.call(fits_write_col, type, column, first_row + 1, 1, std::ssize(cells),
            static_cast<void*>(const_cast<T*>(cells.data())));
}

std::string form_of(const Column& column, std::size_t width) {
  if (const auto* texts = std::get_if<Texts>(&column.values)) {
    for (const std::string& text : *texts) {
      width = std::max(width, text.size());
    }
    return fmt::format("{}A", width);
  }
  return std::holds_alternative<Integers>(column.values) ? "K" : "D";
}

}  // namespace

void create_table(const FitsFile& file, const std::string& name, const Table& table,
                  const std::vector<CodeColumn>& code_columns, std::size_t width) {
  Texts names;
  Texts forms;
  for (const Column& column : table) {
    names.push_back(column.name);
    forms.push_back(form_of(column, width));
  }
  for (const CodeColumn& column : code_columns) {
    names.push_back(column.name);
    forms.push_back(fmt::format("{}{}", column.codes->positions, column.wide ? 'I' : 'B'));
  }
  file.call(fits_create_tbl, BINARY_TBL, 0, static_cast<int>(names.size()), c_strings(names).data(),
            c_strings(forms).data(), nullptr, name.c_str());
  file.call(fits_write_key_str, "CREATOR", creator().c_str(), nullptr);
}

void append_rows(const FitsFile& file, const Table& table,
                 const std::vector<CodeColumn>& code_columns) {
  LONGLONG first = 0;
  file.call(fits_get_num_rowsll, &first);
  int number = 0;
  for (const Column& column : table) {
    if (const auto* texts = std::get_if<Texts>(&column.values)) {
      write_cells(file, ++number, first, TSTRING, c_strings(*texts));
    } else if (const auto* integers = std::get_if<Integers>(&column.values)) {
      write_cells(file, ++number, first, TLONGLONG, *integers);
    } else {
      write_cells(file, ++number, first, TDOUBLE, std::get<Reals>(column.values));
    }
  }
  for (const CodeColumn& column : code_columns) {
    write_cells(file, ++number, first, TUSHORT, column.codes->values);
  }
}

TableReader::TableReader(const FitsFile& file)
    : file_(&file), rows_(file.integer("NAXIS2").value_or(0)) {
  file.require_whole();
  for (Index column = 1; column <= file.integer("TFIELDS").value_or(0); ++column) {
    names_.push_back(lower(file.text(fmt::format("TTYPE{}", column)).value_or("")));
  }
}

bool TableReader::has(const std::string& name) const { return is_one_of(name, names_); }

bool TableReader::has_reals(const std::string& name) const {
  return has(name) && format_of(name).type == TDOUBLE && format_of(name).repeat == 1;
}

Index TableReader::block() const {
  long rows = 0;
  file_->call(fits_get_rowsize, &rows);
  return std::max(rows, 1L);
}

TableReader::Format TableReader::format_of(const std::string& name) const {
  const int number = static_cast<int>(std::ranges::find(names_, name) - names_.begin()) + 1;
  int type = 0;
  LONGLONG repeat = 0;
  file_->call(fits_get_eqcoltypell, number, &type, &repeat, nullptr);
  if (type < 0 || repeat < 1) {
    fail("{}: the column {} has no fixed length", file_->name(), name);
  }
  return {number, type, repeat};
}

template <class T>
std::vector<T> TableReader::read(const Format& format, int as_type, Range rows) const {
  std::vector<T> cells(rows.count() * format.repeat);
  if (!cells.empty()) {
    file_->call(fits_read_col, as_type, format.number, rows.first + 1, 1, std::ssize(cells),
                nullptr, cells.data(), nullptr);
  }
  return cells;
}

std::optional<Ids> TableReader::ids(Range rows) const {
  rows = rows.within(rows_);
  const auto position = find_id_name(names_);
  if (!position) {
    return std::nullopt;
  }
  const Format format = format_of(names_[*position]);
  Ids ids;
  if (rows.count() == 0) {
    return ids;
  }
  if (format.type == TSTRING) {
    ids.assign(rows.count(), std::string(format.repeat + 1, '\0'));
    file_->call(fits_read_col, TSTRING, format.number, rows.first + 1, 1, rows.count(), nullptr,
                static_cast<void*>(c_strings(ids).data()), nullptr);
    for (std::string& id : ids) {
      id = trim(id.substr(0, id.find('\0')));
    }
  } else if (format.repeat != 1) {
    fail("{}: the id column holds {} numbers a row", file_->name(), format.repeat);
  } else if (format.type == TFLOAT || format.type == TDOUBLE) {
    ids = ids_from_reals(read<double>(format, TDOUBLE, rows), format.type == TFLOAT, file_->name());
  } else if (format.type == TULONGLONG) {
    ids = ids_from_integers(read<ULONGLONG>(format, TULONGLONG, rows));
  } else {
    ids = ids_from_integers(read<LONGLONG>(format, TLONGLONG, rows));
  }
  return ids;
}

CodeMatrix TableReader::codes(const std::string& name, Range rows) const {
  rows = rows.within(rows_);
  const Format format = format_of(name);
  if (format.type == TBYTE) {
    return {format.repeat, read<Code>(format, TUSHORT, rows)};
  }
  if (format.type == TSTRING) {
    fail("{}: the column {} holds text, not codes", file_->name(), name);
  }
  CodeMatrix result{format.repeat, {}};
  for (const double value : read<double>(format, TDOUBLE, rows)) {
    if (value != std::floor(value) || value < 0 || value > std::numeric_limits<Code>::max()) {
      fail("{}: the column {} holds {}, which is not a code from 0 to 65535", file_->name(), name,
           value);
    }
    result.values.push_back(static_cast<Code>(value));
  }
  return result;
}

Column TableReader::numbers(const std::string& name, Range rows) const {
  rows = rows.within(rows_);
  const Format format = format_of(name);
  if (format.type == TDOUBLE) {
    return {name, read<double>(format, TDOUBLE, rows)};
  }
  return {name, read<std::int64_t>(format, TLONGLONG, rows)};
}

}  // namespace vqmorph::io
