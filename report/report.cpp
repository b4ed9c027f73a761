#include "report/report.hpp"
#include "base/columns.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "io/formats/csv.hpp"
#include "io/text.hpp"
#include "report/gallery_page.hpp"
#include "report/pages.hpp"

namespace vqmorph {
namespace {

using nlohmann::json;

io::Path path_of(const std::string& table) { return io::Path("tables") / (table + ".csv"); }

json cell(const auto& value) { return value; }

/// With the digits of the table on disk.
json cell(double value) {
  return std::isfinite(value)
             ? json(io::parse_number<double>(fmt::format("{:.6g}", value)).value_or(0))
             : json();
}

json as_json(const io::Table& table) {
  json columns = json::array();
  for (const io::Column& column : table) {
    json cells = json::array();
    std::visit(
        [&](const auto& values) {
          for (const auto& value : values) {
            cells.push_back(cell(value));
          }
        },
        column.values);
    columns.push_back({{"name", column.name}, {"cells", std::move(cells)}});
  }
  return columns;
}

}  // namespace

std::vector<io::Path> report_files() {
  std::vector<io::Path> files{"report.html"};
  for (const char* table : Report::kTables) {
    files.push_back(path_of(table));
  }
  return files;
}

void write_report(const io::Path& folder, const Report& report) {
  json data{{"summary", json::parse(report.summary)},
            {"tables", {{"classes", as_json(report.classes)}}},
            {"pictures", json::array()},
            {"notes", report.notes},
            {"planes", report.planes}};
  for_each_column([&](const ColumnDescription& column) {
    if (!column.title.empty()) {
      data["titles"][column.name] = column.title;
    }
  });
  std::filesystem::create_directory(folder / "tables");
  for (const auto& [name, table] : report.tables) {
    io::write_csv(folder / path_of(name), table);
    data["tables"][name] = as_json(table);
  }
  const std::vector<std::pair<std::string, Picture>> pictures(report.pictures.begin(),
                                                              report.pictures.end());
  std::vector<std::string> urls(pictures.size());
#pragma omp parallel for schedule(dynamic, 8)
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    urls[i] = data_url(pictures[i].second);
  }
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    data["pictures"].push_back(json::array({pictures[i].first, std::move(urls[i])}));
  }
  // With no "<" in it, no id or name can end the script element that holds the data.
  const std::string text = data.dump(-1, ' ', false, json::error_handler_t::replace);
  io::write_file(folder / "report.html",
                 io::replaced(report_page(), "%DATA%", io::replaced(text, "<", "\\u003c")));
}

}  // namespace vqmorph
