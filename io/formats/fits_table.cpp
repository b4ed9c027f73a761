#include "io/formats/fits_table.hpp"

#include <cmath>
#include <limits>

#include "base/error.hpp"
#include "io/results/columns.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

/// Rows that fit the library's buffers. Longer runs would pass through them once for each column.
Index block_of(const FitsFile& file) {
  long rows = 0;
  file.call(fits_get_rowsize, &rows);
  return std::max(rows, 1L);
}

std::string form_of(const Column& column, std::size_t width) {
  constexpr std::size_t kRoomForWords = 24;
  if (const auto* texts = std::get_if<Texts>(&column.values)) {
    width = column.name == "id" ? width : kRoomForWords;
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
  describe_columns(file, names);
}

void append_rows(const FitsFile& file, const Table& table,
                 const std::vector<CodeColumn>& code_columns) {
  LONGLONG first = 0;
  file.call(fits_get_num_rowsll, &first);
  const Index block = block_of(file);
  for (Index row = 0; row < table.front().size(); row += block) {
    const Index count = std::min(block, table.front().size() - row);
    int number = 0;
    const auto write = [&]<class T>(int type, const T* cells, Index each = 1) {
      file.call(fits_write_col, type, ++number, first + row + 1, 1, count * each,
                static_cast<void*>(const_cast<T*>(cells)));
    };
    for (const Column& column : table) {
      if (const auto* texts = std::get_if<Texts>(&column.values)) {
        write(TSTRING, c_strings(std::span(*texts).subspan(row, count)).data());
      } else if (const auto* integers = std::get_if<Integers>(&column.values)) {
        write(TLONGLONG, &(*integers)[row]);
      } else {
        write(TDOUBLE, &std::get<Reals>(column.values)[row]);
      }
    }
    for (const CodeColumn& column : code_columns) {
      write(TUSHORT, column.codes->row(row).data(), column.codes->positions);
    }
  }
}

TableReader::TableReader(const FitsFile& file)
    : file_(&file),
      rows_(file.integer("NAXIS2").value_or(0)),
      ascii_(file.text("XTENSION") == "TABLE") {
  file.require_whole();
  if (file.integer("NAXIS1") == 0) {
    rows_ = 0;  // Or a header alone could claim any number.
  }
  for (Index column = 1; column <= file.integer("TFIELDS").value_or(0); ++column) {
    names_.push_back(file.text(fmt::format("TTYPE{}", column)).value_or(""));
  }
}

bool TableReader::has(const std::string& name) const {
  return std::ranges::count(names_, name, lower) > 0;
}

bool TableReader::has_numbers(const std::string& name) const {
  if (!has(name)) {
    return false;
  }
  const Format format = format_of(std::ranges::find(names_, name, lower) - names_.begin());
  const bool number = format.type >= TBYTE && format.type <= TDOUBLE && format.type != TLOGICAL &&
                      format.type != TSTRING && format.type != TULONGLONG;
  return number && format.repeat == 1;
}

bool TableReader::has_texts(const std::string& name) const {
  return has(name) &&
         format_of(std::ranges::find(names_, name, lower) - names_.begin()).type == TSTRING;
}

Index TableReader::block() const { return block_of(*file_); }

TableReader::Format TableReader::format_of(std::size_t column) const {
  const int number = static_cast<int>(column) + 1;
  int type = 0;
  LONGLONG repeat = 0;
  LONGLONG width = 0;
  file_->call(fits_get_eqcoltypell, number, &type, &repeat, &width);
  return {number, type, repeat, width};
}

TableReader::Format TableReader::format_of(const std::string& name) const {
  const Format format = format_of(std::ranges::find(names_, lower(name), lower) - names_.begin());
  if (format.type < 0 || format.repeat < 1) {
    bad_file(file_->name(), "the column {} has no fixed length", name);
  }
  return format;
}

template <class T>
std::vector<T> TableReader::read(const Format& format, int as_type, Range rows) const {
  std::vector<T> cells(rows.count() * format.repeat);
  T null = -1;
  int any_null = 0;
  if (!cells.empty()) {
    file_->call(fits_read_col, as_type, format.number, rows.first + 1, 1, std::ssize(cells),
                as_type == TLONGLONG ? &null : nullptr, cells.data(), &any_null);
  }
  return cells;
}

/// The library would take an ASCII table's integers through a double, so its cells are read as they
/// stand.
Texts TableReader::characters(const Format& format, Range rows) const {
  const Index width = ascii_ ? format.width : format.repeat;
  const Index start = file_->integer(fmt::format("TBCOL{}", format.number)).value_or(1);
  if (width < 0 || width > file_->integer("NAXIS1")) {
    bad_file(file_->name(), "the column {} is wider than its table", format.number);
  }
  Texts cells;
  std::string bytes(width, '\0');
  auto* buffer = reinterpret_cast<unsigned char*>(bytes.data());
  for (Index row = rows.first; row < rows.last; ++row) {
    if (ascii_) {
      file_->call(fits_read_tblbytes, row + 1, start, width, buffer);
    } else {
      file_->call(fits_read_col, TBYTE, format.number, row + 1, 1, width, nullptr, buffer, nullptr);
    }
    cells.emplace_back(trim(std::string_view(bytes).substr(0, bytes.find('\0'))));
  }
  return cells;
}

/// With the cards TNULL, TSCAL and TZERO applied.
Texts TableReader::ascii_texts(const Format& format, Range rows) const {
  const auto card = [&](const char* key) {
    return file_->text(fmt::format("{}{}", key, format.number));
  };
  const auto number_in = [](std::string text) {
    std::ranges::replace(text, 'D', 'E');
    return parse_number<long double>(trim(text, "+"));
  };
  const std::optional<std::string> null = card("TNULL");
  const long double scale = number_in(card("TSCAL").value_or("")).value_or(1);
  const long double zero = number_in(card("TZERO").value_or("")).value_or(0);
  Texts cells = characters(format, rows);
  for (std::string& cell : cells) {
    if (cell == null) {
      cell.clear();
    } else if (format.type == TSTRING) {
      continue;
    } else if (const auto stored = scale != 1 || zero != 0 ? number_in(cell) : std::nullopt) {
      // A long double holds any 64-bit id.
      const long double value = zero + scale * *stored;
      cell = value == std::floor(value) ? fmt::format("{:.0f}", value)
                                        : fmt::format("{}", static_cast<double>(value));
    } else {
      std::ranges::replace(cell, 'D', 'E');
    }
  }
  return cells;
}

Texts TableReader::texts(std::size_t column, Range rows) const {
  const Format format = format_of(column);
  if (ascii_) {
    return ascii_texts(format, rows);
  }
  if (format.type == TSTRING) {
    return characters(format, rows);
  }
  Texts cells(rows.count());
  const auto read_as = [&]<class T>(T /*kind*/, int type) {
    std::vector<T> values(cells.size());
    std::string nulls(cells.size(), '\0');
    int any_null = 0;
    file_->call(fits_read_colnull, type, format.number, rows.first + 1, 1, rows.count(),
                values.data(), nulls.data(), &any_null);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      cells[i] = nulls[i] != 0 ? "" : fmt::format("{}", +values[i]);
    }
  };
  if (cells.empty() || format.repeat != 1 || format.type < TBYTE || format.type > TDOUBLE) {
    return cells;
  }
  switch (format.type) {
    case TLOGICAL:
      read_as(char{}, TLOGICAL);
      break;
    case TFLOAT:
      read_as(0.F, TFLOAT);
      break;
    case TDOUBLE:
      read_as(0.0, TDOUBLE);
      break;
    case TULONGLONG:
      read_as(ULONGLONG{}, TULONGLONG);
      break;
    default:
      read_as(LONGLONG{}, TLONGLONG);
  }
  return cells;
}

Ids TableReader::ids(std::size_t column, Range rows) const {
  const Format format = format_of(column);
  if (format.type < 0 || (format.type != TSTRING && format.repeat != 1)) {
    bad_file(file_->name(), "the id column holds an array in each row");
  }
  if (!ascii_ && (format.type == TFLOAT || format.type == TDOUBLE)) {
    return ids_from_reals(read<double>(format, TDOUBLE, rows), format.type == TFLOAT,
                          file_->name());
  }
  return texts(column, rows);
}

std::optional<Ids> TableReader::ids(Range rows) const {
  const auto position = find_id_name(names_);
  return position ? std::optional(ids(*position, rows.within(rows_))) : std::nullopt;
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

Column TableReader::column(const std::string& name, Range rows) const {
  rows = rows.within(rows_);
  const Format format = format_of(name);
  if (format.type == TSTRING) {
    return {name, characters(format, rows)};
  }
  if (format.type == TDOUBLE || format.type == TFLOAT) {
    return {name, read<double>(format, TDOUBLE, rows)};
  }
  return {name, read<std::int64_t>(format, TLONGLONG, rows)};
}

}  // namespace vqmorph::io
