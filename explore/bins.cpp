#include "explore/bins.hpp"

#include <cmath>
#include <map>

#include "base/error.hpp"

namespace vqmorph {
namespace {

io::Reals quantiles(io::Reals values, double count) {
  if (count < 1 || count > Bins::kMax || count != std::floor(count)) {
    fail<InvalidOption>("`bins` must be two or more edges, or a number of bins from 1 to {}",
                        Bins::kMax);
  }
  std::ranges::sort(values);
  io::Reals edges;
  for (Index i = 0; i < std::llround(count); ++i) {
    edges.push_back(values[i * std::ssize(values) / std::llround(count)]);
  }
  edges.erase(std::ranges::unique(edges).begin(), edges.end());
  edges.push_back(values.back());
  return edges;
}

void bin_words(const std::string& name, const io::Texts& words, Bins& bins) {
  std::map<std::string, std::vector<Index>> groups;
  for (Index row = 0; row < std::ssize(words); ++row) {
    groups[words[row]].push_back(row);
  }
  bins.outside = std::ssize(groups[""]);
  groups.erase("");
  if (std::ssize(groups) > Bins::kMax) {
    fail("the column {} is of text, such as '{}', and has over {} different words", name,
         groups.rbegin()->first, Bins::kMax);
  }
  io::Texts names;
  for (auto& [word, rows] : groups) {
    names.push_back(word);
    bins.rows.push_back(std::move(rows));
  }
  bins.described = {{"bin", std::move(names)}};
}

void bin_numbers(const std::string& name, const io::Reals& values, io::Reals edges, Bins& bins) {
  constexpr double kUsualCount = 4;
  io::Reals known;
  std::ranges::copy_if(values, std::back_inserter(known),
                       [](double x) { return std::isfinite(x); });
  if (known.empty()) {
    fail("no galaxy has a number in the column {}", name);
  }
  if (edges.size() < 2) {
    edges = quantiles(known, edges.empty() ? kUsualCount : edges.front());
  } else if (std::ssize(edges) > Bins::kMax + 1 || !std::isfinite(edges.back() - edges.front()) ||
             std::ranges::adjacent_find(edges, [](double a, double b) { return !(a < b); }) !=
                 edges.end()) {
    fail<InvalidOption>("the edges in `bins` must be finite, rise, and make at most {} bins",
                        Bins::kMax);
  }
  bins.rows.resize(edges.size() - 1);
  for (Index row = 0; row < std::ssize(values); ++row) {
    if (values[row] >= edges.front() && values[row] <= edges.back()) {
      const auto next = std::upper_bound(edges.begin(), edges.end() - 1, values[row]);
      bins.rows[next - edges.begin() - 1].push_back(row);
    } else {
      ++bins.outside;
    }
  }
  const auto median = [&](std::vector<Index> rows) {
    std::ranges::sort(rows, {}, [&](Index row) { return values[row]; });
    return rows.empty() ? NAN : values[rows[rows.size() / 2]];
  };
  bins.described = {{"bin_low", io::Reals(edges.begin(), edges.end() - 1)},
                    {"bin_high", io::Reals(edges.begin() + 1, edges.end())},
                    io::column_of<io::Reals>("bin_median", bins.rows, median)};
}

}  // namespace

Bins::Bins(Index count) : rows{std::vector<Index>(count)} {
  std::iota(rows.front().begin(), rows.front().end(), 0);
}

Bins::Bins(const io::Column& column, io::Reals edges) {
  if (const auto* words = std::get_if<io::Texts>(&column.values)) {
    if (!edges.empty()) {
      fail("the column {} is of text, such as '{}', so it cannot have `bins`", column.name,
           std::ranges::max(*words));
    }
    bin_words(column.name, *words, *this);
  } else {
    bin_numbers(column.name, std::get<io::Reals>(column.values), std::move(edges), *this);
  }
}

}  // namespace vqmorph
