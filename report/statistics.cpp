#include "report/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace vqmorph {

Percentiles percentiles_of(std::span<const double> values, const Members& rows) {
  std::vector<double> known;
  for (const Index row : rows) {
    if (!std::isnan(values[row])) {
      known.push_back(values[row]);
    }
  }
  Percentiles spread{std::ssize(known)};
  spread.at.fill(NAN);
  auto from = known.begin();
  for (std::size_t i = 0; !known.empty() && i < spread.at.size(); ++i) {
    const double place = Percentiles::kLevels.at(i) * static_cast<double>(spread.count - 1) / 100;
    const auto below = known.begin() + static_cast<Index>(place);
    std::nth_element(std::exchange(from, below), below, known.end());
    const double above =
        below + 1 == known.end() ? *below : *std::min_element(below + 1, known.end());
    spread.at.at(i) = std::lerp(*below, above, place - std::floor(place));
  }
  return spread;
}

double wilson_half_width(Index count, Index total, double z) {
  const auto k = static_cast<double>(count);
  const auto n = static_cast<double>(total);
  return z * std::sqrt(k * (n - k) / n + z * z / 4) / (n + z * z);
}

std::vector<double> ranks_of(std::span<const double> values) {
  std::vector<double> sorted;
  std::ranges::copy_if(values, std::back_inserter(sorted), [](double x) { return !std::isnan(x); });
  std::ranges::sort(sorted);
  std::vector<double> ranks;
  for (const double value : values) {
    const auto equal = std::ranges::equal_range(sorted, value);
    const Index twice = (equal.begin() - sorted.begin()) + (equal.end() - sorted.begin());
    ranks.push_back(std::isnan(value)
                        ? NAN
                        : static_cast<double>(twice) / 2 / static_cast<double>(sorted.size()));
  }
  return ranks;
}

double explained_share(const std::vector<std::vector<double>>& columns,
                       std::span<const Index> cluster, Index count) {
  struct Sums {
    double count = 0;
    double values = 0;
    double squares = 0;
    [[nodiscard]] double scatter() const {
      return count > 0 ? squares - values * values / count : 0;
    }
  };
  double within = 0;
  double total = 0;
  for (const std::vector<double>& column : columns) {
    std::vector<Sums> sums(count + 1);  // The first is of all.
    for (std::size_t row = 0; row < column.size(); ++row) {
      for (const Index group : {Index{0}, cluster[row]}) {
        if (const double x = column[row]; !std::isnan(x)) {
          sums[group] = {sums[group].count + 1, sums[group].values + x,
                         sums[group].squares + x * x};
        }
      }
    }
    double scatter = 0;
    double freedom = 0;
    for (const Sums& group : std::span(sums).subspan(1)) {
      scatter += group.scatter();
      freedom += std::max(group.count - 1, 0.0);
    }
    within += scatter / freedom;
    total += sums[0].scatter() / (sums[0].count - 1);
  }
  return total > 1e-12 ? 1 - within / total : NAN;
}

}  // namespace vqmorph
