#include "io/results/label_file.hpp"

#include <set>

#include "io/formats/csv.hpp"
#include "io/results/folder_lock.hpp"
#include "io/results/outputs.hpp"
#include "io/results/table_file.hpp"
#include "io/tables/user_table.hpp"
#include "io/text.hpp"

namespace vqmorph::io {

LabelFile::LabelFile(Path path, const Ids& ids)
    : path_(std::move(path)), ids_(&ids), matcher_(ids) {
  if (!is_csv(path_)) {
    fail<InvalidOption>("`labels` must end in .csv");
  }
}

Table LabelFile::cells_of(const Path& file) const {
  Table cells{{"id", Texts()}, {"label", Texts()}};
  if (!std::filesystem::exists(file) || std::filesystem::is_empty(file)) {
    return cells;
  }
  // A title or a comment would be lost when the file is written again.
  const std::string bytes = read_file(file);
  const std::string_view text = as_text(path_, bytes);
  const auto table = UserTable::open(file, [](const Texts& names) {
    return names.size() > 1 && names[0] == "id" && names[1] == "label";
  });
  if (!table || !trim(text, "\"").starts_with("id") || text.find("\n#") != std::string_view::npos) {
    fail(
        "{}: the explorer's file must start with the columns id and label, and have no comments; "
        "`labels` names another",
        path_.string());
  }
  std::vector<std::size_t> columns(table->names.size() - 1);
  std::iota(columns.begin(), columns.end(), 1);
  for (const std::string& name : std::span(table->names).subspan(2)) {
    cells.push_back({name, Texts()});
  }
  table->scan(0, columns, [&](const UserTable::Row& row) {
    if (row.ragged) {
      fail("{}: the row of {} has more cells than the header", path_.string(), row.cells[0]);
    }
    for (std::size_t i = 0; i < cells.size(); ++i) {
      std::get<Texts>(cells[i].values).push_back(row.cells[i]);
    }
  });
  return cells;
}

LabelFile::Entries LabelFile::entries_in(const Table& cells) const {
  Entries entries;
  std::set<std::string> different;
  for (std::size_t row = 0; const std::string& id : std::get<Texts>(cells[0].values)) {
    const std::string label = label_in(std::get<Texts>(cells[1].values)[row++]);
    if (const auto galaxy = matcher_.find(path_, id); galaxy && !label.empty()) {
      if (entries.try_emplace(static_cast<Index>(*galaxy), label).first->second != label) {
        fail("{}: {} is listed twice, with different labels", path_.string(), id);
      }
      different.insert(label);
    }
  }
  if (std::ssize(different) > Categories::kMax) {
    fail("{}: the limit is {} different labels", path_.string(), Categories::kMax);
  }
  return entries;
}

LabelFile::Entries LabelFile::read() const { return entries_in(cells_of(path_)); }

LabelFile::Entries LabelFile::set(std::span<const Index> galaxies, const std::string& label) const {
  const FolderLock lock(std::filesystem::absolute(path_).parent_path());
  Table cells = cells_of(path_);
  Entries expected = entries_in(cells);
  auto& ids = std::get<Texts>(cells[0].values);
  auto& labels = std::get<Texts>(cells[1].values);
  const std::set<Index> chosen(galaxies.begin(), galaxies.end());
  std::set<Index> absent = chosen;
  for (std::size_t row = 0; row < ids.size(); ++row) {
    const auto galaxy = matcher_.find(path_, ids[row]);
    if (galaxy && chosen.contains(static_cast<Index>(*galaxy))) {
      labels[row] = label;
      absent.erase(static_cast<Index>(*galaxy));
    }
  }
  for (const Index galaxy : label.empty() ? std::set<Index>() : absent) {
    ids.push_back((*ids_)[galaxy]);
    labels.push_back(label);
  }
  for (Column& column : cells) {
    std::get<Texts>(column.values).resize(ids.size());
  }
  std::ranges::for_each(chosen, [&](Index galaxy) { expected[galaxy] = label; });
  std::erase_if(expected, [](const auto& entry) { return entry.second.empty(); });
  Outputs::write_one({path_, true}, [&](const Path& file) {
    write_csv(file, cells);
    if (entries_in(cells_of(file)) != expected) {
      fail("the label '{}' would not be read back from a table as it is; choose another", label);
    }
  });
  return expected;
}

}  // namespace vqmorph::io
