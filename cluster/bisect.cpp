#include "cluster/bisect.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace vqmorph {
namespace {

struct Sides {
  Members first;
  Members second;

  [[nodiscard]] bool two() const { return !first.empty() && !second.empty(); }
};

Sides divide(const Members& rows, auto is_second) {
  Sides sides;
  for (const Index row : rows) {
    (is_second(row) ? sides.second : sides.first).push_back(row);
  }
  return sides;
}

struct Boundary {
  Point weights;
  double gain = 0;
};

/// `normal` less its value at `middle`, position by position.
Point weights_about(Point normal, const Point& middle, Index alphabet) {
  for (Index start = 0; start < std::ssize(normal); start += alphabet) {
    const auto position = std::span(normal).subspan(start, alphabet);
    const double offset = std::inner_product(position.begin(), position.end(), &middle[start], 0.0);
    for (double& weight : position) {
      weight -= offset;
    }
  }
  return normal;
}

/// Two rounds of 2-means. More would let a few galaxies lead it far from where it started.
Boundary refine(const OneHot& space, const Members& rows, Sides sides) {
  Boundary boundary{space.zeros()};
  for (int round = 0; sides.two(); ++round) {
    Point first = space.centre(sides.first);
    Point second = space.centre(sides.second);
    if (dot(first, first) < dot(second, second)) {
      first.swap(second);
    }
    Point apart = second;
    Point middle = second;
    for (std::size_t i = 0; i < first.size(); ++i) {
      apart[i] -= first[i];
      middle[i] -= apart[i] / 2;
    }
    boundary.gain =
        dot(apart, apart) * static_cast<double>(sides.first.size() * sides.second.size());
    if (round == 2) {
      break;
    }
    boundary.weights = weights_about(space.weigh(apart), middle, space.alphabet());
    sides = divide(rows, [&](Index row) { return space.along(row, boundary.weights) > 0; });
  }
  return boundary;
}

Point fit_votes(const OneHot& space, const Members& rows, bool search) {
  const Point axis = space.principal_axis(rows);
  std::vector<double> cuts{dot(space.centre(rows), axis)};
  if (search) {
    std::vector<double> places(rows.size());
    std::ranges::transform(rows, places.begin(), [&](Index row) { return space.along(row, axis); });
    std::ranges::sort(places);
    cuts.insert(cuts.end(), {places[places.size() / 4], places[3 * places.size() / 4]});
  }
  Boundary best{space.zeros()};
  for (const double cut : cuts) {
    Boundary found =
        refine(space, rows, divide(rows, [&](Index row) { return space.along(row, axis) > cut; }));
    if (found.gain > best.gain) {
      best = std::move(found);
    }
  }
  return best.weights;
}

}  // namespace

SplitDecision evaluate_split(std::span<const float> weights, std::span<const Code> code) {
  const Index positions = std::ssize(code);
  const Index alphabet = std::ssize(weights) / positions;
  double sum = 0;
  double squares = 0;
  for (Index p = 0; p < positions; ++p) {
    const double weight = code[p] < alphabet ? weights[p * alphabet + code[p]] : 0;
    sum += weight;
    squares += weight * weight;
  }
  const double variance = std::max(squares - sum * sum / static_cast<double>(positions), 1e-30);
  return {sum > 0, std::erfc(-std::abs(sum) / std::sqrt(2 * variance)) / 2};
}

Bisection bisect(const OneHot& space, const Members& members) {
  const CodeMatrix& codes = space.codes();
  const Point fitted =
      fit_votes(space, OneHot::thinned(members), std::ssize(members) == codes.rows());
  // The sides come from the weights as they are stored, so that the same code always goes one way.
  std::vector<float> weights(fitted.begin(), fitted.end());
  Sides sides =
      divide(members, [&](Index row) { return evaluate_split(weights, codes.row(row)).second; });
  if (!sides.two()) {
    const auto middle = members.begin() + (std::ssize(members) + 1) / 2;
    return {
        std::vector<float>(weights.size()), {members.begin(), middle}, {middle, members.end()}, 0};
  }
  const double gain =
      space.scatter(members) - space.scatter(sides.first) - space.scatter(sides.second);
  return {std::move(weights), std::move(sides.first), std::move(sides.second), gain};
}

}  // namespace vqmorph
