#pragma once

#include "io/tables/table.hpp"

namespace vqmorph {

/// Galaxies grouped by one column.
struct Bins {
  static constexpr Index kMax = 100;

  /// One bin of so many rows.
  explicit Bins(Index count);
  /// Each word of a column of text is a bin. Numbers go between the `edges`; if there is only one
  /// of those, it is the number of bins, which then have about equally many galaxies.
  Bins(const io::Column& column, io::Reals edges);

  std::vector<std::vector<Index>> rows;
  io::Table described;  ///< `bin`, or `bin_low`, `bin_high` and `bin_median`.
  Index outside = 0;
};

}  // namespace vqmorph
