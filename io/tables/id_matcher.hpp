#pragma once

#include <unordered_map>

#include "base/index.hpp"
#include "io/tables/ids.hpp"

namespace vqmorph::io {

/// Finds the galaxy that a user names, however its id was saved or typed.
class IdMatcher {
 public:
  /// They must outlive it.
  explicit IdMatcher(const Ids& ids);

  /// Its row. An id that has lost digits names none.
  [[nodiscard]] std::optional<Index> find(const std::string& cell) const;
  /// For text that may not be an id at all: only the Unicode form may differ.
  [[nodiscard]] std::optional<Index> find_exactly(const std::string& id) const;

 private:
  std::unordered_map<std::string_view, Index> rows_;
  std::unordered_map<std::string, Index> decomposed_;  ///< Of such ids, by their composed form.
};

}  // namespace vqmorph::io
