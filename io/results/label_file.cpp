#include "io/results/label_file.hpp"

#include <ranges>
#include <set>

#include "io/formats/csv.hpp"
#include "io/results/folder_lock.hpp"
#include "io/results/table_file.hpp"
#include "io/tables/categories.hpp"
#include "io/tables/cells.hpp"
#include "io/tables/table_edit.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

Path ending_in_csv(const Path& path) {
  if (!is_csv(path)) {
    fail<InvalidOption>("`labels` must end in .csv");
  }
  return path;
}

bool same_label(const std::string& a, const std::string& b) {
  return a == b ||
         label_key(LabelJournal::as_recorded(a)) == label_key(LabelJournal::as_recorded(b));
}

/// The spelling that has a key. A new label takes the first key that is free.
const std::string& with_key(const std::string& label, Texts& keys) {
  auto key = std::ranges::find(keys, label);
  key = key != keys.end()
            ? key
            : std::ranges::find_if(keys, [&](const auto& name) { return same_label(name, label); });
  if (key != keys.end()) {
    return *key;
  }
  const auto free = std::ranges::find(keys, "");
  return free == keys.end() ? keys.emplace_back(label) : *free = label;
}

struct LabelSheet {
  LabelSheet(const Path& name, const std::string& bytes, const std::string& question)
      : table(open_text_table(name, bytes, [](const Texts& names) {
          return find_column(names, id_names("")) && find_column(names, {"label"});
        })) {
    if (!table) {
      fail("{}: the explorer's file needs the columns id and label; `labels` names another",
           name.string());
    }
    id = table->find(id_names("")).value_or(0);
    label = table->find({question});
  }

  std::unique_ptr<UserTable> table;
  std::size_t id = 0;
  Position label;
};

}  // namespace

Texts LabelFile::State::warnings(const Path& file) const {
  Texts lines;
  for (const auto& [entries, fate] :
       {std::pair(&gone, "have gone from it; the explorer offers them back"),
        {&changed, "have been changed in it; the explorer offers them back"},
        {&foreign,
         "were given to other images with the same ids, and are left out; if the galaxies are the "
         "same, the explorer can take them over"}}) {
    if (!entries->empty()) {
      const std::string of = question == LabelJournal::kFirstQuestion ? "" : " of " + question;
      lines.push_back(fmt::format("{}: {} labels{} {}", file.string(), entries->size(), of, fate));
    }
  }
  return lines;
}

LabelFile::LabelFile(const Path& path, const Ids& ids, std::span<const std::int64_t> image_crcs)
    : file_(ending_in_csv(path)), name_(path), ids_(&ids), image_crcs_(image_crcs), matcher_(ids) {}

bool LabelFile::has_journal(const Path& path) {
  std::error_code absent;
  return is_csv(path) &&
         std::filesystem::exists(LabelJournal::beside(std::filesystem::canonical(path, absent)),
                                 absent);
}

Texts LabelFile::questions() {
  journal_.catch_up(LabelJournal::beside(path()));
  return journal_.questions();
}

Texts LabelFile::columns() {
  const LabelSheet sheet(name_, current_bytes(), journal_.question());
  return sheet.table->names_but(sheet.id);
}

void LabelFile::turn_to(const std::string& question) {
  constexpr std::size_t kMaxQuestions = 20;
  if (question == journal_.question()) {
    return;
  }
  const Texts asked = questions();
  const Position known = find_column(asked, {question});
  if (!known && asked.size() >= kMaxQuestions) {
    fail("the limit is {} questions", kMaxQuestions);
  }
  if (!known && (label_in(question).empty() || question.starts_with('#') || is_number(question) ||
                 guard_formula(question) != question || find_column({question}, id_names("")) ||
                 find_column({question}, {"image_crc", "model_crc"}))) {
    fail("'{}' cannot be the name of a question's column; choose another", question);
  }
  journal_ = LabelJournal(known ? asked[*known] : question);
}

LabelFile::Entry LabelFile::entry_for(Index galaxy, std::string label) const {
  return {(*ids_)[galaxy], std::move(label),
          image_crcs_.empty() ? std::nullopt : std::optional(image_crcs_[galaxy])};
}

bool LabelFile::is_of(Index galaxy, const Entry& entry) const {
  return image_crcs_.empty() || !entry.image_crc || entry.image_crc == image_crcs_[galaxy];
}

const LabelFile::Entry* LabelFile::settled(Index galaxy) const {
  const Entry* latest = nullptr;
  for (const Entry& entry : journal_.of((*ids_)[galaxy])) {
    latest = !entry.disputed && is_of(galaxy, entry) ? &entry : latest;
  }
  return latest;
}

std::string LabelFile::current_bytes() {
  const Path now = path();
  journal_.catch_up(LabelJournal::beside(now));
  const std::string bytes =
      std::filesystem::exists(now) && !std::filesystem::is_empty(now) ? read_file(now) : "";
  return trim(as_text(name_, bytes)).empty() ? "id,label\n" : bytes;
}

/// A cell is of the image that was last given that label, unless this galaxy has it too.
void LabelFile::weigh(Index galaxy, const Entry& cell, Review& found) const {
  const Entry* own = settled(galaxy);
  const Entry* source = &cell;
  for (const Entry& entry : journal_.of((*ids_)[galaxy])) {
    source = same_label(entry.label, cell.label) ? &entry : source;
  }
  const bool vacant = own == nullptr || own->label.empty();
  const bool expected = !vacant && same_label(own->label, cell.label);
  if (!expected && !is_of(galaxy, *source)) {
    found.state.foreign[galaxy] = cell.label;
    return;
  }
  found.state.labels[galaxy] = cell.label;
  if (vacant || source == &cell) {
    found.unrecorded.emplace_back(entry_for(galaxy, cell.label)).disputed = !vacant;
  }
}

LabelFile::Review LabelFile::review(const std::string& bytes) const {
  const LabelSheet sheet(name_, bytes, journal_.question());
  const Position crc = sheet.table->find({"image_crc"});
  Review found;
  State& state = found.state;
  state.question = journal_.question();
  std::map<Index, Entry> cells;
  const std::vector columns{sheet.label.value_or(sheet.id), crc.value_or(sheet.id)};
  sheet.table->scan(sheet.id, columns, [&](const UserTable::Row& row) {
    const std::string& id = row.cells[0];
    const Entry cell{id, sheet.label ? label_in(row.cells[1]) : "",
                     crc ? image_crc_in(row.cells[2]) : std::nullopt};
    const auto galaxy = row.doubtful ? matcher_.find_exactly(id) : matcher_.find(id);
    if (galaxy && row.ragged) {
      fail("{}: the row of {} has more or fewer cells than the header", name_.string(), id);
    }
    if (cell.label.empty()) {
      return;
    }
    if (galaxy && !same_label(cells.try_emplace(*galaxy, cell).first->second.label, cell.label)) {
      fail("{}: {} is listed twice, with different labels", name_.string(), id);
    }
    if (!galaxy && !row.doubtful) {
      state.strangers.push_back(id);
    }
  });
  std::set<std::string> names;
  for (const auto& [galaxy, cell] : cells) {
    weigh(galaxy, cell, found);
  }
  for (const auto& [galaxy, label] : state.labels) {
    if (names.insert(label); std::ssize(names) > Categories::kMax) {
      fail("{}: the limit is {} different labels", name_.string(), Categories::kMax);
    }
  }
  state.keys = journal_.keys();
  std::ranges::for_each(names, [&](const std::string& name) { with_key(name, state.keys); });
  for (auto& [galaxy, label] : state.labels) {
    label = with_key(label, state.keys);
  }
  for (const auto& [id, history] : journal_.by_id()) {
    const auto galaxy = matcher_.find_exactly(id);
    const Entry* own = galaxy ? settled(*galaxy) : nullptr;
    if (!galaxy || own == nullptr || own->label.empty()) {
      continue;
    }
    if (const auto now = state.labels.find(*galaxy); now == state.labels.end()) {
      state.gone[*galaxy] = own->label;
    } else if (!same_label(now->second, own->label)) {
      state.changed[*galaxy] = own->label;
    }
  }
  return found;
}

void LabelFile::append(std::span<const Entry> entries, const Texts& keys) {
  Texts recorded;
  std::ranges::transform(keys, std::back_inserter(recorded), LabelJournal::as_recorded);
  const Path now = path();
  const Path journal = LabelJournal::beside(now);
  const bool is_new = !std::filesystem::exists(journal);
  journal_.append(journal, entries,
                  recorded == journal_.keys() ? std::nullopt : std::optional(recorded));
  if (is_new && std::filesystem::exists(journal)) {
    copy_permissions(now, journal);
    std::filesystem::permissions(journal, std::filesystem::perms::owner_write,
                                 std::filesystem::perm_options::add);
  }
}

LabelFile::State LabelFile::record(Review found) {
  append(found.unrecorded, found.state.keys);
  return std::move(found.state);
}

LabelFile::State LabelFile::inspect() { return review(current_bytes()).state; }

LabelFile::State LabelFile::read() {
  const Review found = review(current_bytes());
  // A folder that cannot be written can still be looked at, and `set` will say why not.
  failure_of([&] { record(found); });
  return found.state;
}

LabelFile::State LabelFile::set(Entries labels, const std::string& tab) {
  const FolderLock lock(path().parent_path());
  const std::string before = current_bytes();
  State expected = record(review(before));
  std::vector<Entry> entries;
  for (auto& [galaxy, label] : labels) {
    label = label.empty() ? "" : with_key(label, expected.keys);
    entries.emplace_back(entry_for(galaxy, label)).tab = tab;
    expected.foreign.erase(galaxy);
    expected.labels[galaxy] = label;
  }
  expected.labels.merge(expected.foreign);
  std::erase_if(expected.labels, [](const auto& entry) { return entry.second.empty(); });

  const std::string& question = journal_.question();
  const LabelSheet old(name_, before, question);
  const std::string widened = old.label ? before : with_column(*old.table, before, question);
  const LabelSheet sheet(name_, widened, question);
  if (!sheet.label) {
    fail("{}: a column {} would not be read back; add it yourself", name_.string(), question);
  }
  Entries absent = labels;
  const auto cell_for = [&](const std::string& id) -> std::optional<std::string> {
    const auto galaxy = id.starts_with('#') ? matcher_.find_exactly(id) : matcher_.find(id);
    if (!galaxy || !labels.contains(*galaxy)) {
      return std::nullopt;
    }
    absent.erase(*galaxy);
    return labels[*galaxy];
  };
  const auto more_rows = [&] {
    std::vector<std::pair<std::string, std::string>> rows;
    for (const auto& [galaxy, label] : absent) {
      if (!label.empty()) {
        rows.emplace_back((*ids_)[galaxy], label);
      }
    }
    return rows;
  };
  const std::string after =
      edited(*sheet.table, widened, {sheet.id, *sheet.label, cell_for, more_rows});
  State back = review(after).state;
  back.labels.merge(back.foreign);
  if (!std::ranges::equal(back.labels, expected.labels, [](const auto& a, const auto& b) {
        return a.first == b.first && same_label(a.second, b.second);
      })) {
    fail("the label '{}' would not be read back from a table as it is; choose another",
         labels.empty() ? "" : labels.begin()->second);
  }
  append(entries, expected.keys);
  if (after != before) {
    file_.replace(after);
  }
  return review(after).state;
}

bool LabelFile::stands(Index galaxy, const std::string& label, const std::string& tab) {
  State state = inspect();
  const Entry* own = settled(galaxy);
  return own != nullptr && own->tab == tab && same_label(own->label, label) &&
         same_label(state.labels[galaxy], label);
}

LabelFile::State LabelFile::set_key(const std::string& label, bool wanted) {
  Review found = review(current_bytes());
  Texts& keys = found.state.keys;
  const std::string name = with_key(label, keys);
  if (std::ssize(keys) - std::ranges::count(keys, "") > Categories::kMax && wanted) {
    fail("the limit is {} different labels", Categories::kMax);
  }
  if (!wanted && std::ranges::count(found.state.labels | std::views::values, name) == 0) {
    std::ranges::replace(keys, name, std::string());
  }
  return record(std::move(found));
}

}  // namespace vqmorph::io
