#pragma once

#include "io/tables/categories.hpp"

namespace vqmorph {

/// Any column as numbers, by which the explorer colours and filters its map.
struct MapColumn {
  io::Reals values;   ///< NaN if unknown. Of words, their places among `names`.
  io::Texts names{};  ///< Empty if it is of amounts.

  /// Beyond the commonest hundred, words share one name.
  static MapColumn of(const io::Column& column);
  static MapColumn of(const io::Categories& categories);
};

}  // namespace vqmorph
