#include "io/codes_file.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "io/fits_table.hpp"

namespace vqmorph::io {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ReadOptions, hdu, band, dataset, stack)

namespace {

namespace fs = std::filesystem;
using nlohmann::json;

/// As JSON in an array of bytes, because a header card can hold neither a long path nor an accent.
void write_sources(const FitsFile& file, const Sources& sources, const Path& home) {
  json record{{"inputs", json::array()}, {"options", sources.options}};
  for (const Path& input : sources.inputs) {
    record["inputs"].push_back({{"absolute", fs::absolute(input).string()},
                                {"relative", fs::proximate(input, fs::absolute(home)).string()}});
  }
  std::string text = record.dump(-1, ' ', true, json::error_handler_t::replace);
  long length = std::ssize(text);
  file.call(fits_create_img, BYTE_IMG, 1, &length);
  file.call(fits_write_key_str, "EXTNAME", "SOURCES", "JSON: where the images are");
  file.call(fits_write_img, TBYTE, 1, length, text.data());
}

Sources read_sources(const FitsFile& file, const Path& home) {
  if (file.move_to(2) != IMAGE_HDU || file.text("EXTNAME") != "SOURCES") {
    return {};
  }
  file.require_whole();
  std::string text(file.integer("NAXIS1").value_or(0), '\0');
  file.call(fits_read_img, TBYTE, 1, std::ssize(text), nullptr, text.data(), nullptr);
  try {
    const json record = json::parse(text);
    Sources sources{{}, record.at("options")};
    for (const json& input : record.at("inputs")) {
      const Path moved = home / input.at("relative").get<std::string>();
      const Path fixed = input.at("absolute").get<std::string>();
      std::error_code unreachable;
      sources.inputs.push_back(
          !fs::exists(fixed, unreachable) && fs::exists(moved, unreachable) ? moved : fixed);
    }
    return sources;
  } catch (const json::exception&) {
    fail("{}: its SOURCES extension is damaged", file.name());
  }
}

CodeMatrix read_code_columns(const FitsFile& file, const TableReader& table) {
  CodeMatrix codes;
  while (table.has(fmt::format("f{}", codes.positions))) {
    ++codes.positions;
  }
  if (codes.positions == 0) {
    fail("{}: not a codes file: its table has neither a column code nor f0, f1, ...", file.name());
  }
  codes.values.resize(table.rows() * codes.positions);
  for (Index p = 0; p < codes.positions; ++p) {
    const CodeMatrix column = table.codes(fmt::format("f{}", p));
    if (column.positions != 1) {
      fail("{}: the column f{} holds more than one code a row", file.name(), p);
    }
    for (Index row = 0; row < table.rows(); ++row) {
      codes.values[row * codes.positions + p] = column.values[row];
    }
  }
  return codes;
}

}  // namespace

void write_codes(const Path& path, const CodesFile& contents, const Path& home) {
  const bool wide = contents.codebook > 256;
  std::vector<CodeColumn> columns{{"code", &contents.codes, wide}};
  if (contents.rotated.rows() > 0) {
    columns.push_back({"code_rotated", &contents.rotated, wide});
  }
  FitsFile file = FitsFile::create(path);
  write_table(file, "CODES", {id_column(contents.ids)}, columns);
  file.call(fits_write_key_lng, "VQFORMAT", kCodesFormat, "version of this format");
  file.call(fits_write_key_lng, "CODEBOOK", contents.codebook, "vectors in the codebook");
  file.call(fits_write_key_str, "MODELSUM", contents.model_checksum.c_str(),
            "the model's checksum");
  write_sources(file, contents.sources, home);
  file.close();
}

CodesFile read_codes(const Path& path) {
  const FitsFile file = FitsFile::open(path);
  if (file.move_to(1).value_or(IMAGE_HDU) == IMAGE_HDU) {
    fail("{}: not a codes file: HDU 1 is not a table", file.name());
  }
  if (const Index format = file.integer("VQFORMAT").value_or(0); format > kCodesFormat) {
    fail("{}: codes format {} is newer than this program's, {}; upgrade vqmorph", file.name(),
         format, kCodesFormat);
  }
  const TableReader table(file);
  if (table.rows() == 0) {
    fail("{}: holds no galaxies", file.name());
  }
  CodesFile result;
  result.codes = table.has("code") ? table.codes("code") : read_code_columns(file, table);
  if (table.has("code_rotated")) {
    result.rotated = table.codes("code_rotated");
    if (result.rotated.positions != result.codes.positions) {
      fail("{}: code and code_rotated differ in length", file.name());
    }
  }
  std::optional<Ids> ids = table.ids();
  result.ids = ids ? std::move(*ids) : stack_ids(path, table.rows());
  if (const auto duplicate = find_duplicate(result.ids)) {
    fail("{}: the id {} occurs twice", file.name(), *duplicate);
  }
  result.codebook = file.integer("CODEBOOK").value_or(0);
  result.model_checksum = file.text("MODELSUM").value_or("");
  result.sources = read_sources(file, path.parent_path());
  return result;
}

}  // namespace vqmorph::io
