#pragma once

#include <optional>
#include <string>
#include <utility>

#include "base/index.hpp"
#include "io/files.hpp"
#include "io/tables/ids.hpp"

namespace vqmorph::io {

/// Looks for a repeated id among any number, in fixed memory: they wait in files, which are divided
/// by a hash until each is small.
class IdSpool {
 public:
  /// `stem` begins the names of its files. `most` ids are in memory at a time.
  explicit IdSpool(Path stem, Index most = 16384) : stem_(std::move(stem)), most_(most) {}

  void add(const Ids& ids) const;
  /// Also removes the files.
  [[nodiscard]] std::optional<std::string> find_duplicate() const;

 private:
  Path stem_;
  Index most_;
};

}  // namespace vqmorph::io
