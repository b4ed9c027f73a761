#include "io/tables/user_table.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "io/formats/fits_table.hpp"
#include "io/tables/cells.hpp"
#include "io/tables/foreign_formats.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

/// So that "T-Type" and "t_type" are "ttype".
std::string letters_of(const std::string& name) {
  std::string letters = lower(name);
  std::erase_if(letters,
                [](char letter) { return letter == '_' || letter == '-' || letter == ' '; });
  return letters;
}

class FitsUserTable final : public UserTable {
 public:
  FitsUserTable(const Path& file, FitsFile opened)
      : UserTable(file), file_(std::move(opened)), reader_(file_) {
    rows = reader_.rows();
    names = reader_.names();
    for (std::size_t i = 0; i < names.size(); ++i) {
      units.push_back(file_.text(fmt::format("TUNIT{}", i + 1)).value_or(""));
    }
  }

  void scan(Position id, const std::vector<std::size_t>& columns,
            const std::function<void(const Row&)>& consume) const override {
    for (Index first = 0; first < reader_.rows(); first += reader_.block()) {
      const Range block = Range{first, first + reader_.block()}.within(reader_.rows());
      std::vector<Texts> cells{id ? reader_.ids(*id, block) : Texts(block.count())};
      for (const std::size_t column : columns) {
        cells.push_back(reader_.texts(column, block));
      }
      Row row{Texts(cells.size())};
      for (Index i = 0; i < block.count(); ++i) {
        std::ranges::transform(cells, row.cells.begin(), [&](const Texts& all) { return all[i]; });
        consume(row);
      }
    }
  }

 private:
  FitsFile file_;
  TableReader reader_;
};

}  // namespace

Position find_column(const Texts& names, const Texts& wanted) {
  for (const std::string& name : wanted) {
    auto found = std::ranges::find(names, name);
    found = found != names.end() ? found : std::ranges::find(names, letters_of(name), letters_of);
    if (found != names.end()) {
      return found - names.begin();
    }
  }
  return std::nullopt;
}

Texts id_names(const std::string& chosen) {
  if (!chosen.empty()) {
    return {chosen};
  }
  Texts names(kIdNames.begin(), kIdNames.end());
  names.insert(names.end(), {"galaxy_id", "source_id", "name"});
  return names;
}

void require_whole_id(const Path& table, const std::string& id) {
  if (has_lost_digits(id)) {
    fail("{}: the id {} has lost digits; save ids as integers or text", table.string(), id);
  }
}

std::unique_ptr<UserTable> UserTable::open(const Path& path, const HeaderTest& is_header) {
  if (read_head(path, 9) != "SIMPLE  =") {
    if (std::string bytes = read_file(path); !bytes.starts_with("SIMPLE  =")) {
      return open_text_table(path, in_readable_format(path, std::move(bytes)), is_header);
    }
  }
  FitsFile file = FitsFile::open(path);
  for (int number = 1; const std::optional<int> type = file.move_to(number); ++number) {
    if (type != IMAGE_HDU && is_header(TableReader(file).names())) {
      return std::make_unique<FitsUserTable>(path, std::move(file));
    }
  }
  return nullptr;
}

Position UserTable::find(const Texts& wanted) const {
  const Position found = find_column(names, wanted);
  if (found && std::ranges::count(names, lower(names[*found]), lower) > 1) {
    fail("{}: two columns are called {}", path.string(), names[*found]);
  }
  return found;
}

}  // namespace vqmorph::io
