#include "io/results/codes_file.hpp"

#include <cmath>
#include <tuple>
#include <unordered_set>

#include "base/error.hpp"
#include "io/images/input_files.hpp"
#include "io/text.hpp"

namespace vqmorph::io {

namespace {

/// As JSON in an array of bytes, because a header card can hold neither a long path nor an accent.
void write_sources(const FitsFile& file, const Sources& sources, const Path& home) {
  std::string text = record_sources(sources, home);
  long length = std::ssize(text);
  file.call(fits_create_img, BYTE_IMG, 1, &length);
  file.call(fits_write_key_str, "EXTNAME", "SOURCES", "JSON: where the images are");
  file.call(fits_write_img, TBYTE, 1, length, text.data());
}

Sources read_sources(const FitsFile& file) {
  if (file.move_to(2) != IMAGE_HDU || file.text("EXTNAME") != "SOURCES") {
    return {};
  }
  file.require_whole();
  file.verify();
  std::string text(file.integer("NAXIS1").value_or(0), '\0');
  file.call(fits_read_img, TBYTE, 1, std::ssize(text), nullptr, text.data(), nullptr);
  return recall_sources(text, file.name());
}

std::vector<CodeColumn> code_columns(const CodesFile& contents) {
  const bool wide = contents.codebook > 256;
  std::vector<CodeColumn> columns{{"code", &contents.codes, wide}};
  if (contents.rotated.rows() > 0) {
    columns.push_back({"code_rotated", &contents.rotated, wide});
  }
  return columns;
}

constexpr const char* kCrc = "image_crc";
constexpr const char* kModelCrc = "model_crc";
constexpr const char* kRotatedLate = "p_late_rotated";

/// Whether a column of this name is passed on with the galaxy, if it holds single numbers.
bool is_measurement(const std::string& name) {
  return name == lower(name) && !is_one_of(name, kIdNames) && !name.starts_with("code") &&
         !is_one_of(name, std::array{"cluster", "confidence", "anomaly", "map_x", "map_y", "ra",
                                     "dec", kCrc, kModelCrc, kRotatedLate});
}

/// Of a column of either kind of numbers; empty if there is none.
Reals numbers_in(const Table& table, const char* name) {
  if (const auto* whole = find_cells<Integers>(table, name)) {
    return {whole->begin(), whole->end()};
  }
  const auto* reals = find_cells<Reals>(table, name);
  return reals != nullptr ? *reals : Reals();
}

/// Stacking tables keeps one header, or none. So each row names its model too.
void require_one_model(const Table& table, const std::string& file, std::string& checksum) {
  double last = NAN;
  for (const double crc : numbers_in(table, kModelCrc)) {
    if (std::isnan(crc) || crc < 0 || crc >= 0x1p32 || std::exchange(last, crc) == crc) {
      continue;
    }
    const std::string own = fmt::format("{:08x}", std::llround(crc));
    if (!checksum.empty() && checksum != own) {
      fail("{}: has rows from different models, {} and {}; encode all the galaxies with one", file,
           own, checksum);
    }
    checksum = own;
  }
}

/// The columns that are neither measurements nor positions.
void append_records(CodesFile& contents, const Table& table, const std::string& file) {
  require_one_model(table, file, contents.provenance.model_checksum);
  for (const double crc : numbers_in(table, kCrc)) {
    contents.image_crcs.push_back(std::abs(crc) < 0x1p32 ? std::llround(crc) : kUnknownImage);
  }
  std::ranges::copy(numbers_in(table, kRotatedLate), std::back_inserter(contents.rotated_late));
}

FitsFile open_at_table(const Path& path) {
  FitsFile file = FitsFile::open(path);
  if (file.move_to(1).value_or(IMAGE_HDU) == IMAGE_HDU) {
    fail("{}: not a codes file: HDU 1 is not a table", file.name());
  }
  require_known_version(path, "codes", file.integer("VQFORMAT").value_or(0), kCodesFormat);
  return file;
}

void append_shared_columns(Table& table, const Table& more) {
  Table kept;
  for (Column& column : table) {
    const auto other = std::ranges::find(more, column.name, &Column::name);
    if (other != more.end() && other->values.index() == column.values.index()) {
      kept.emplace_back(std::move(column)).append(*other);
    }
  }
  table = std::move(kept);
}

void append(CodeMatrix& to, const CodeMatrix& more, Index rows_in_all) {
  to.positions = more.positions;
  to.values.reserve(rows_in_all * more.positions);
  to.values.insert(to.values.end(), more.values.begin(), more.values.end());
}

}  // namespace

Table plain_columns(const CodesFile& contents, Column ids) {
  Table table =
      side_by_side(side_by_side({std::move(ids)}, contents.measurements), contents.positions);
  if (!contents.rotated_late.empty()) {
    table.push_back({kRotatedLate, contents.rotated_late});
  }
  if (!contents.image_crcs.empty()) {
    table.push_back({kCrc, contents.image_crcs});
  }
  if (const std::string& sum = contents.provenance.model_checksum;
      sum.size() == 8 && sum.find_first_not_of("0123456789abcdef") == std::string::npos) {
    table.push_back({kModelCrc, Integers(contents.ids.size(), std::stoll(sum, nullptr, 16))});
  }
  return table;
}

void set_plain_columns(CodesFile& contents, const Table& table) {
  std::ranges::copy_if(table, std::back_inserter(contents.measurements),
                       [](const Column& column) { return is_measurement(column.name); });
  const auto* ra = find_cells<Reals>(table, "ra");
  if (const auto* dec = find_cells<Reals>(table, "dec"); ra != nullptr && dec != nullptr) {
    contents.positions = {{"ra", *ra}, {"dec", *dec}};
  }
  append_records(contents, table, "the table");
}

void CodesFile::drop_unknown_positions() {
  if (!positions.empty() && std::ranges::all_of(std::get<Reals>(positions[0].values),
                                                [](double ra) { return std::isnan(ra); })) {
    positions.clear();
  }
}

CodesFile CodesFile::select(std::span<const Index> rows) const {
  CodesFile chosen{{},
                   codes.select(rows),
                   {},
                   codebook,
                   provenance,
                   {},
                   select_rows(measurements, rows),
                   select_rows(positions, rows)};
  for (const Index row : rows) {
    chosen.ids.push_back(ids[row]);
    if (!image_crcs.empty()) {
      chosen.image_crcs.push_back(image_crcs[row]);
    }
  }
  return chosen;
}

CodesFile CodesFile::slice(Range rows) const {
  std::vector<Index> each(rows.within(std::ssize(ids)).count());
  std::iota(each.begin(), each.end(), rows.first);
  return select(each);
}

CodesFile CodesFile::with_ids(const Ids& wanted) const {
  const std::unordered_set<std::string_view> set(wanted.begin(), wanted.end());
  std::vector<Index> rows;
  for (Index row = 0; row < std::ssize(ids); ++row) {
    if (set.contains(ids[row])) {
      rows.push_back(row);
    }
  }
  return select(rows);
}

void CodesFile::append(const CodesFile& more) {
  if (codes.positions == 0) {
    *this = more;
    return;
  }
  ids.insert(ids.end(), more.ids.begin(), more.ids.end());
  codes.values.insert(codes.values.end(), more.codes.values.begin(), more.codes.values.end());
  image_crcs.insert(image_crcs.end(), more.image_crcs.begin(), more.image_crcs.end());
  image_crcs.resize(image_crcs.size() == ids.size() ? ids.size() : 0);
  append_shared_columns(measurements, more.measurements);
  append_shared_columns(positions, more.positions);
}

CodesWriter::CodesWriter(const Path& path, const CodesFile& first, IdKind ids, const Table& longest)
    : file_(FitsFile::create(path)), ids_(ids) {
  Table layout = plain_columns(first, ids.column({}));
  for (Column& column : layout) {
    if (const auto* texts = find_cells<Texts>(longest, column.name)) {
      column.append({"", *texts});
    }
  }
  create_table(file_, "CODES", layout, code_columns(first), ids.longest);
  for (int count = 0; const Column& column : first.measurements) {
    if (!is_measurement(column.name) ||
        (std::holds_alternative<Texts>(column.values) && column.name != "type")) {
      file_.call(fits_write_key_str, fmt::format("KEPT{}", ++count).c_str(), column.name.c_str(),
                 "a column that goes with the galaxy");
    }
  }
  file_.call(fits_write_key_lng, "VQFORMAT", kCodesFormat, "version of this format");
  file_.call(fits_write_key_lng, "CODEBOOK", first.codebook, "vectors in the codebook");
  file_.record(first.provenance);
  append(first);
}

void CodesWriter::append(const CodesFile& part) const {
  append_rows(file_, plain_columns(part, ids_.column(part.ids)), code_columns(part));
}

void CodesWriter::close(const Sources& sources, const Path& home) {
  write_sources(file_, sources, home);
  file_.close();
  if (!sources.inputs.empty()) {
    write_file(paths_file_of(file_.name()), record_sources(sources, home, true) + '\n');
  }
}

void write_codes(const Path& path, const CodesFile& contents, const Path& home) {
  IdKind ids;
  ids.include(contents.ids);
  CodesWriter(path, contents, ids).close(contents.sources, home);
}

CodesReader::CodesReader(const Path& path) : file_(open_at_table(codes_in(path))), table_(file_) {
  if (table_.rows() == 0) {
    fail("{}: holds no galaxies", file_.name());
  }
  if (!table_.has("code") && !table_.has("f0")) {
    fail("{}: not a codes file: its table has neither a column code nor f0, f1, ...", file_.name());
  }
  header_.codebook = file_.integer("CODEBOOK").value_or(0);
  header_.provenance = file_.provenance();
  Texts kept;
  while (const auto name = file_.text(fmt::format("KEPT{}", kept.size() + 1))) {
    kept.push_back(*name);
  }
  // In the authors' table, the other columns are not ours to pass on.
  for (const std::string& name : table_.has("code") ? table_.names() : Texts()) {
    const bool marked = name == "type" || std::ranges::count(kept, name) > 0;
    if ((marked || is_measurement(name)) &&
        (table_.has_numbers(lower(name)) || (marked && table_.has_texts(lower(name))))) {
      header_.measurements.push_back(table_.column(name, {0, 0}));
    }
  }
  if (table_.has_numbers("ra") && table_.has_numbers("dec")) {
    header_.positions = {table_.column("ra", {0, 0}), table_.column("dec", {0, 0})};
  }
  if (table_.has_numbers(kModelCrc)) {
    require_one_model({table_.column(kModelCrc, {0, 1})}, file_.name(),
                      header_.provenance.model_checksum);
  }
  header_.sources = read_sources(file_);
  std::ignore = file_.move_to(1);
}

CodeMatrix CodesReader::read_code_columns(Range rows) const {
  CodeMatrix codes;
  while (table_.has(fmt::format("f{}", codes.positions))) {
    ++codes.positions;
  }
  codes.values.resize(rows.count() * codes.positions);
  for (Index p = 0; p < codes.positions; ++p) {
    const CodeMatrix column = table_.codes(fmt::format("f{}", p), rows);
    if (column.positions != 1) {
      fail("{}: the column f{} holds more than one code a row", file_.name(), p);
    }
    for (Index row = 0; row < rows.count(); ++row) {
      codes.values[row * codes.positions + p] = column.values[row];
    }
  }
  return codes;
}

CodesFile CodesReader::read(Range rows, Wanted wanted) const {
  rows = rows.within(table_.rows());
  CodesFile result = header_;
  if (wanted == Wanted::kCodes) {
    result.measurements.clear();
    result.positions.clear();
  }
  result.ids.reserve(rows.count());
  for (Index first = rows.first; first < rows.last; first += table_.block()) {
    const Range block{first, std::min(first + table_.block(), rows.last)};
    append(result.codes,
           table_.has("code") ? table_.codes("code", block) : read_code_columns(block),
           rows.count());
    if (has_rotated() && wanted == Wanted::kAll) {
      append(result.rotated, table_.codes("code_rotated", block), rows.count());
      if (result.rotated.positions != result.codes.positions) {
        fail("{}: code and code_rotated differ in length", file_.name());
      }
    }
    for (Table* part : {&result.measurements, &result.positions}) {
      for (Column& column : *part) {
        column.append(table_.column(column.name, block));
      }
    }
    Table records;
    for (const auto& [name, needed] : {std::pair(kModelCrc, true),
                                       {kCrc, wanted != Wanted::kCodes},
                                       {kRotatedLate, wanted == Wanted::kAll}}) {
      if (needed && table_.has_numbers(name)) {
        records.push_back(table_.column(name, block));
      }
    }
    append_records(result, records, file_.name());
    std::optional<Ids> ids = table_.ids(block);
    std::ranges::move(ids ? std::move(*ids) : stack_ids(file_.name(), block),
                      std::back_inserter(result.ids));
  }
  return result;
}

void CodesReader::verify() const {
  // astropy and TOPCAT make a new primary HDU when they save a changed table, but astropy copies
  // the table's old checksums.
  std::ignore = file_.move_to(0);
  const bool as_written = file_.text("CHECKSUM").has_value();
  std::ignore = file_.move_to(1);
  if (as_written) {
    file_.verify();
  }
}

CodesFile CodesReader::read_all(Wanted wanted) const {
  verify();
  CodesFile result = read({}, wanted);
  if (const auto duplicate = find_duplicate(result.ids)) {
    fail("{}: the id {} occurs twice", file_.name(), *duplicate);
  }
  return result;
}

}  // namespace vqmorph::io
