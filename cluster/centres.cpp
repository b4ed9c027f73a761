#include "cluster/centres.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/random.hpp"

namespace vqmorph {
namespace {

/// What a distance is before any match is taken off, for each class.
std::vector<float> offsets_of(const Centres& centres) {
  std::vector<double> squares(centres.classes);
  for (Index i = 0; i < std::ssize(centres.shares); ++i) {
    squares[i % centres.classes] += std::pow(centres.shares[i], 2);
  }
  std::vector<float> offsets;
  offsets.reserve(squares.size());
  for (const double sum : squares) {
    offsets.push_back(static_cast<float>((static_cast<double>(centres.positions) + sum) / 2));
  }
  return offsets;
}

/// Writes the distances to `classes`, numbered from 0.
void measure(const Centres& centres, const std::vector<float>& offsets, std::span<const Code> code,
             Range classes, float* __restrict distances) {
  std::copy_n(&offsets[classes.first], classes.count(), distances);
  for (Index p = 0; p < centres.positions; ++p) {
    if (code[p] < centres.alphabet) {
      const float* shares =
          &centres.shares[(p * centres.alphabet + code[p]) * centres.classes + classes.first];
      for (Index c = 0; c < classes.count(); ++c) {
        distances[c] -= shares[c];
      }
    }
  }
  for (Index c = 0; c < classes.count(); ++c) {
    distances[c] = std::max(distances[c], 0.F) / static_cast<float>(centres.positions);
  }
}

}  // namespace

std::optional<Centres> Centres::of(const CodeMatrix& codes, std::span<const Index> cluster,
                                   Index count) {
  const Index alphabet = std::ranges::max(codes.values) + Index{1};
  if (count * codes.positions * alphabet > kMaxShares) {
    return std::nullopt;
  }
  // Counts first, which a float holds exactly up to 2^24.
  Centres centres{
      count, codes.positions, alphabet, std::vector<float>(codes.positions * alphabet * count), {}};
  std::vector<std::vector<float>> distances(count);
  for (Index i = 0; i < codes.rows(); ++i) {
    distances[cluster[i] - 1].push_back(0);
    for (Index p = 0; p < codes.positions; ++p) {
      ++centres.shares[(p * alphabet + codes.row(i)[p]) * count + cluster[i] - 1];
    }
  }
  for (Index i = 0; i < std::ssize(centres.shares); ++i) {
    centres.shares[i] /= static_cast<float>(distances[i % count].size());
  }

  const std::vector<float> offsets = offsets_of(centres);
  std::vector<Index> filled(count);
  for (Index i = 0; i < codes.rows(); ++i) {
    const Index c = cluster[i] - 1;
    measure(centres, offsets, codes.row(i), {c, c + 1}, &distances[c][filled[c]++]);
  }
  for (std::vector<float>& members : distances) {
    std::ranges::sort(members);
    for (Index q = 0; q < kQuantiles; ++q) {
      centres.quantiles.push_back(
          members[std::min(q * std::ssize(members) / (kQuantiles - 1), std::ssize(members) - 1)]);
    }
  }
  return centres;
}

std::vector<Assignment> Centres::assign(const CodeMatrix& codes,
                                        std::span<const Placement> placed) const {
  const std::vector<float> offsets = offsets_of(*this);
  std::vector<Assignment> result(codes.rows());
#pragma omp parallel
  {
    std::vector<float> distances(classes);
#pragma omp for
    for (Index i = 0; i < codes.rows(); ++i) {
      measure(*this, offsets, codes.row(i), {0, classes}, distances.data());
      const Index best = placed.empty() ? std::ranges::min_element(distances) - distances.begin()
                                        : placed[i].cluster - 1;
      const float distance = std::exchange(distances[best], INFINITY);
      const Index next = std::ranges::min_element(distances) - distances.begin();
      const auto own = std::span(quantiles).subspan(best * kQuantiles, kQuantiles);
      const auto nearer = std::ranges::lower_bound(own, distance) - own.begin();
      result[i] = {best + 1,
                   classes > 1 ? next + 1 : 0,
                   distance,
                   classes > 1 ? distances[next] - distance : NAN,
                   static_cast<double>(nearer) / kQuantiles,
                   placed.empty() ? NAN : placed[i].confidence};
    }
  }
  return result;
}

double Centres::assigned_back(const std::vector<std::string>& ids, const CodeMatrix& codes,
                              std::span<const Index> cluster) const {
  const Index one_in = ceil_div(codes.rows() * (classes + 100), 50'000'000);
  std::vector<Index> rows;
  for (Index i = 0; i < codes.rows(); ++i) {
    if (hash_combine(0, ids[i]) % one_in == 0) {
      rows.push_back(i);
    }
  }
  const std::vector<Assignment> found = assign(codes.select(rows));
  double same = 0;
  for (Index i = 0; i < std::ssize(rows); ++i) {
    same += found[i].cluster == cluster[rows[i]] ? 1 : 0;
  }
  return same / static_cast<double>(rows.size());
}

}  // namespace vqmorph
