// Columns of numbers, described class by class. Cells that are NaN are left out.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "cluster/tree.hpp"

namespace vqmorph {

struct Percentiles {
  static constexpr std::array kLevels{5, 16, 50, 84, 95};

  Index count = 0;
  std::array<double, kLevels.size()> at{};  ///< NaN if there is no value.

  [[nodiscard]] double median() const { return at[2]; }
};

Percentiles percentiles_of(std::span<const double> values, const Members& rows);

/// Half the width of Wilson's interval of count / total, at `z` standard deviations.
double wilson_half_width(Index count, Index total, double z);

/// The sampling error of count / total: half the width of Wilson's 68% interval, which is not zero
/// even for a count of none or all.
inline double fraction_error(Index count, Index total) {
  return wilson_half_width(count, total, 1);
}

/// Each value's place among them all, from 0 to 1. Equal values share one.
std::vector<double> ranks_of(std::span<const double> values);

/// The share of the columns' variance that lies between the classes, less what chance would put
/// there (Kelley's epsilon squared). `cluster` has each row's class, from 1 to `count`.
double explained_share(const std::vector<std::vector<double>>& columns,
                       std::span<const Index> cluster, Index count);

}  // namespace vqmorph
