#include "io/tables/labels.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/memory.hpp"
#include "io/results/label_file.hpp"
#include "io/tables/cells.hpp"
#include "io/tables/user_table.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

/// The columns that are read, with the labels' places among them.
struct LabelColumns {
  std::vector<std::size_t> all;
  Position late;
  Position ttype;
  Position bar;
};

/// What the explorer's journal says of each of its questions, if it has kept this file.
using Answers = std::vector<LabelFile::State>;

Answers answers_in(const Path& path, const Ids& ids, std::span<const std::int64_t> image_crcs) {
  Answers all;
  if (LabelFile::has_journal(path)) {
    LabelFile file(path, ids, image_crcs);
    for (const std::string& question : file.questions()) {
      file.turn_to(question);
      all.push_back(file.inspect());
    }
  }
  return all;
}

LabelColumns choose_columns(const UserTable& table, std::size_t id, const Answers& answers) {
  LabelColumns columns;
  const auto take = [&](const Texts& names) {
    // A question of the user's may have one of these names, and words for answers.
    const auto in_words = [&](const LabelFile::State& state) {
      return find_column({state.question}, names) &&
             std::ranges::any_of(state.keys, [](const auto& key) { return !parse_cell(key); });
    };
    const Position found = std::ranges::any_of(answers, in_words) ? Position() : table.find(names);
    if (found) {
      columns.all.push_back(*found);
    }
    return found ? Position(columns.all.size() - 1) : found;
  };
  columns.late = take({"late"});
  columns.ttype = take({"ttype"});
  columns.bar = take({"bar", "pbar"});
  for (std::size_t i = 0; i < table.names.size() && columns.all.size() < LabelTable::kMaxColumns;
       ++i) {
    if (i != id && !is_one_of(table.names[i], std::array{"", "image_crc", "model_crc"}) &&
        std::ranges::count(columns.all, i) == 0) {
      columns.all.push_back(i);
    }
  }
  return columns;
}

/// NaN for the numbers that catalogues write where they have none.
double known(double value) { return value == -99 || value == -999 || value == -9999 ? NAN : value; }

Label label_of(const UserTable& table, const LabelColumns& columns, const UserTable::Row& row) {
  const auto number = [&](Position at, auto allowed, std::string_view expected) {
    const std::optional<double> value = at ? parse_cell(row.cells[1 + *at]) : NAN;
    if (at && (!value || (!std::isnan(known(*value)) && !allowed(*value)))) {
      fail("{}: {} of {} is '{}', which is not {}", table.path.string(),
           table.names[columns.all[*at]], row.cells[0], row.cells[1 + *at], expected);
    }
    return known(value.value_or(NAN));
  };
  const double late =
      number(columns.late, [](double x) { return x == 0 || x == 1; }, "0, 1 or empty");
  const double ttype = number(columns.ttype, [](double) { return true; }, "a number");
  const double bar =
      number(columns.bar, [](double x) { return x >= 0 && x <= 1; }, "from 0 to 1, or empty");
  // Catalogues also write 99 for a type that they do not know.
  return {std::isnan(late) ? std::nullopt : std::optional(late == 1),
          std::abs(ttype) < 90 ? std::optional(ttype) : std::nullopt,
          std::isnan(bar) ? std::nullopt : std::optional(bar >= 0.5)};
}

/// The cells of a column that are neither numbers nor empty.
struct Strays {
  Index count = 0;
  std::string first;
};

/// Whether they are a few whole numbers that recur, and so more likely classes than amounts.
bool are_class_numbers(const Categories& found) {
  constexpr Index kMaxClassNumbers = 20;
  const Index count = std::ssize(found.names);
  return count > 1 && count <= kMaxClassNumbers && found.labelled() >= 2 * count &&
         std::ranges::all_of(found.names, [](const std::string& name) {
           const double value = parse_cell(name).value_or(NAN);
           return value == std::floor(value);
         });
}

/// Keeps a column as numbers if it mostly is, and otherwise as categories, and notes what is lost.
void keep(Column column, const Strays& strays, const CategoryCollector& words, bool has_own_score,
          LabelTable& kept) {
  const Index numbers = std::ranges::count_if(std::get<Reals>(column.values),
                                              [](double x) { return !std::isnan(x); });
  if (numbers > 0 && numbers >= strays.count) {
    if (strays.count > 0) {
      kept.notes.push_back(fmt::format(
          "{} of the labels' cells in {} are not numbers, such as '{}', so they count as unknown",
          strays.count, column.name, strays.first));
    }
    if (Categories found = words.finish(); !has_own_score && are_class_numbers(found)) {
      kept.categories.push_back(std::move(found));
    }
    kept.numbers.push_back(std::move(column));
  } else if (words.overflowed()) {
    kept.notes.push_back(
        fmt::format("the labels' column {} has over {} different words, so it is left out",
                    column.name, Categories::kMax));
  } else if (strays.count > 0) {
    kept.categories.push_back(words.finish());
    std::ranges::move(words.warnings(), std::back_inserter(kept.notes));
  }
}

std::pair<std::unique_ptr<UserTable>, std::size_t> open_with_ids(const Path& path,
                                                                 const std::string& id_column) {
  const Texts wanted = id_names(id_column);
  auto table = UserTable::open(
      path, [&](const Texts& names) { return find_column(names, wanted).has_value(); });
  if (!table) {
    fail("{}: no header has a column {} and another; `labels_id` names the column of ids",
         path.string(), wanted.front());
  }
  const std::size_t id = table->find(wanted).value_or(0);
  return {std::move(table), id};
}

/// The row, less the answers that were given to another image.
UserTable::Row own_part(const UserTable& table, const std::vector<std::size_t>& columns,
                        const Answers& answers, Index galaxy, UserTable::Row row) {
  for (const LabelFile::State& state : answers) {
    for (std::size_t i = 0; i < columns.size() && state.foreign.contains(galaxy); ++i) {
      if (columns[i] == table.find({state.question})) {
        row.cells[1 + i].clear();
      }
    }
  }
  return row;
}

/// Calls visit(galaxy, row) for the rows that are of a galaxy, and gives those that name none.
/// Throws if no row is. The last of a row's cells is not one of `columns`.
Strays scan_galaxies(const UserTable& table, std::size_t id, std::vector<std::size_t> columns,
                     const Ids& ids, std::span<const std::int64_t> image_crcs,
                     const Answers& answers, Texts& notes, const auto& visit) {
  const std::string name = table.path;
  const bool journalled = !answers.empty();
  Texts warnings;
  for (const LabelFile::State& state : answers) {
    std::ranges::move(state.warnings(table.path), std::back_inserter(warnings));
  }
  const Position crc = journalled || image_crcs.empty() ? Position() : table.find({"image_crc"});
  columns.push_back(crc.value_or(columns.empty() ? id : columns.back()));
  const auto has = [&](LabelFile::Entries LabelFile::State::* kind, Index galaxy) {
    return std::ranges::any_of(
        answers, [&](const LabelFile::State& state) { return (state.*kind).contains(galaxy); });
  };
  const IdMatcher matcher(ids);
  Strays strangers;
  Index foreign = 0;
  bool any = false;
  table.scan(id, columns, [&](const UserTable::Row& row) {
    const std::string& cell = row.cells[0];
    const auto galaxy = row.doubtful ? matcher.find_exactly(cell) : matcher.find(cell);
    if (!galaxy) {
      // The journal knows whose labels a spreadsheet's rounding has lost.
      require_whole_id(table.path, row.doubtful || journalled ? "" : cell);
      strangers.first = strangers.count == 0 ? cell : strangers.first;
      strangers.count += row.doubtful ? 0 : 1;
    } else if (row.ragged) {
      fail("{}: the row of {} has more or fewer cells than the header", name, cell);
    } else if (crc && image_crc_in(row.cells.back()).value_or(image_crcs[*galaxy]) !=
                          image_crcs[*galaxy]) {
      ++foreign;
    } else if (!has(&LabelFile::State::foreign, *galaxy)) {
      any = true;
      visit(*galaxy, row);
    } else if (has(&LabelFile::State::labels, *galaxy)) {
      any = true;
      visit(*galaxy, own_part(table, columns, answers, *galaxy, row));
    }
  });
  if (foreign > 0) {
    warnings.push_back(fmt::format(
        "{}: {} rows are of other images with the same ids, and are left out; if the galaxies are "
        "the same, delete its column image_crc",
        name, foreign));
  }
  if (!any && !warnings.empty()) {
    fail("{}", fmt::join(warnings, "; "));
  }
  if (!any) {
    fail("{}: no id matches a galaxy (it has ids like '{}'; the codes have ids like '{}')", name,
         strangers.first, ids.front());
  }
  std::ranges::move(warnings, std::back_inserter(notes));
  return strangers;
}

[[noreturn]] void refuse_two_labels(const Path& path, const std::string& id) {
  fail("{}: {} is listed twice, with different labels", path.string(), id);
}

}  // namespace

std::string describe_strangers(const Path& path, Index count, const std::string& first,
                               const Ids& ids) {
  return fmt::format("{}: {} rows name no galaxy, such as '{}'; the codes have ids like '{}'",
                     path.string(), count, first, ids.front());
}

LabelTable read_labels(const Path& path, const Ids& ids, const std::string& id_column,
                       std::span<const std::int64_t> image_crcs) {
  const auto [table, id] = open_with_ids(path, id_column);
  const Answers answers = answers_in(path, ids, image_crcs);
  const LabelColumns columns = choose_columns(*table, id, answers);
  require_memory(10 * static_cast<double>(ids.size() * columns.all.size()), path.string());
  Table numbers;
  std::vector<CategoryCollector> words;
  for (const std::size_t column : columns.all) {
    numbers.push_back({table->names[column], Reals(ids.size(), NAN)});
    words.emplace_back(table->names[column], ids.size());
  }
  LabelTable result{Labels(ids.size()), {}};
  std::vector<Strays> strays(numbers.size());
  const auto take = [&](Index galaxy, const UserTable::Row& row) {
    const Label label = label_of(*table, columns, row);
    if (result.labels[galaxy].value_or(label) != label) {
      refuse_two_labels(path, ids[galaxy]);
    }
    result.labels[galaxy] = label;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const std::optional<double> value = parse_cell(row.cells[1 + i]);
      if (!value && strays[i].count++ == 0) {
        strays[i].first = row.cells[1 + i];
      }
      words[i].add(galaxy, row.cells[1 + i]);
      std::get<Reals>(numbers[i].values)[galaxy] =
          i == columns.ttype ? label.ttype.value_or(NAN) : known(value.value_or(NAN));
    }
  };
  const Strays strangers =
      scan_galaxies(*table, id, columns.all, ids, image_crcs, answers, result.notes, take);
  // A catalogue usually lists more galaxies than a sample has, but then it lists most of those.
  if (strangers.count > 0 &&
      2 * std::count(result.labels.begin(), result.labels.end(), std::nullopt) > std::ssize(ids)) {
    result.notes.push_back(describe_strangers(path, strangers.count, strangers.first, ids));
  }
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    keep(std::move(numbers[i]), strays[i], words[i],
         i == columns.late || i == columns.ttype || i == columns.bar, result);
  }
  return result;
}

Texts column_names(const Path& path) {
  const auto [table, id] = open_with_ids(path, "");
  return table->names_but(id);
}

Column read_column(const Path& path, const Ids& ids, const std::string& column,
                   const std::string& id_column, Texts& notes) {
  const auto [table, id] = open_with_ids(path, id_column);
  const Position chosen = table->find({column});
  if (!chosen) {
    fail("{}: has no column {}, but only {}", path.string(), column, fmt::join(table->names, ", "));
  }
  Texts cells(ids.size());
  scan_galaxies(*table, id, {*chosen}, ids, {}, answers_in(path, ids, {}), notes,
                [&](Index galaxy, const UserTable::Row& row) {
                  if (!cells[galaxy].empty() && cells[galaxy] != row.cells[1]) {
                    fail("{}: {} is listed twice, with different {}", path.string(), ids[galaxy],
                         column);
                  }
                  cells[galaxy] = row.cells[1];
                });
  Reals numbers;
  Strays strays;
  for (const std::string& cell : cells) {
    const std::optional<double> value = parse_cell(cell);
    strays.first = !value && strays.count++ == 0 ? cell : strays.first;
    numbers.push_back(known(value.value_or(NAN)));
  }
  if (std::ranges::count_if(numbers, [](double x) { return !std::isnan(x); }) < strays.count) {
    return {column, std::move(cells)};
  }
  if (strays.count > 0) {
    notes.push_back(fmt::format("{}: {} cells of {} are not numbers, such as '{}'", path.string(),
                                strays.count, column, strays.first));
  }
  return {column, std::move(numbers)};
}

Categories read_categories(const Path& path, const Ids& ids, const std::string& column,
                           const std::string& id_column, Texts& notes,
                           std::span<const std::int64_t> image_crcs) {
  const auto [table, id] = open_with_ids(path, id_column);
  const Texts& names = table->names;
  const Position chosen = column.empty() && names.size() == 2
                              ? Position(1 - id)
                              : table->find({column.empty() ? "label" : column});
  if (!chosen || chosen == id) {
    fail("{}: `column` must name its column of labels; it has {}", path.string(),
         fmt::join(names, ", "));
  }
  CategoryCollector words(names[*chosen], ids.size());
  const Strays strangers = scan_galaxies(
      *table, id, {*chosen}, ids, image_crcs, answers_in(path, ids, image_crcs), notes,
      [&](Index galaxy, const UserTable::Row& row) {
        if (!words.add(galaxy, row.cells[1])) {
          refuse_two_labels(path, ids[galaxy]);
        }
        if (words.overflowed()) {
          fail("{}: {} has over {} different labels, which is the limit; put amounts in bins first",
               path.string(), names[*chosen], Categories::kMax);
        }
      });
  if (strangers.count > 0) {
    notes.push_back(describe_strangers(path, strangers.count, strangers.first, ids));
  }
  std::ranges::move(words.warnings(), std::back_inserter(notes));
  return words.finish();
}

}  // namespace vqmorph::io
