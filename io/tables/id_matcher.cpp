#include "io/tables/id_matcher.hpp"

#include "io/images/input_files.hpp"
#include "io/tables/cells.hpp"
#include "io/unicode.hpp"

namespace vqmorph::io {

IdMatcher::IdMatcher(const Ids& ids) : rows_(ids.size()) {
  for (Index row = 0; const std::string& id : ids) {
    if (!is_ascii(id) && composed(id) != id) {
      decomposed_[composed(id)] = row;
    }
    rows_[id] = row++;
  }
}

std::optional<Index> IdMatcher::find_exactly(const std::string& id) const {
  if (const auto found = rows_.find(id); found != rows_.end()) {
    return found->second;
  }
  const std::string form = composed(id);
  if (const auto found = rows_.find(form); found != rows_.end()) {
    return found->second;
  }
  const auto found = decomposed_.find(form);
  return found == decomposed_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Index> IdMatcher::find(const std::string& cell) const {
  std::optional<Index> row = find_exactly(cell);
  if (!row && !has_lost_digits(cell)) {
    row = find_exactly(bare_id(cell));
    row = row ? row : find_exactly(stem_of(cell));
  }
  return row;
}

}  // namespace vqmorph::io
