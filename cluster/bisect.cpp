#include "cluster/bisect.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/random.hpp"

namespace vqmorph {
namespace {

/// A boundary is fitted to at most this many of the members; more would hardly move it.
constexpr Index kMostFitted = 20'000;
constexpr int kMostRounds = 100;

/// A number for each code at each position: a point among the one-hot codes.
using Point = std::vector<double>;

double dot(const Point& a, const Point& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

class OneHot {
 public:
  OneHot(const CodeMatrix& codes, Index alphabet) : codes_(&codes), alphabet_(alphabet) {}

  [[nodiscard]] Point zeros() const { return Point(codes_->positions * alphabet_); }

  void add(Index row, double weight, Point& sum) const {
    double* position = sum.data();
    for (const Code code : codes_->row(row)) {
      position[code] += weight;
      position += alphabet_;
    }
  }

  [[nodiscard]] double along(Index row, const Point& axis) const {
    const Code* code = codes_->row(row).data();
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (Index p = 0; p < codes_->positions; ++p) {
      sum += axis[p * alphabet_ + code[p]];
    }
    return sum;
  }

  [[nodiscard]] Point centre(const Members& rows) const {
    Point sum = zeros();
    for (const Index row : rows) {
      add(row, 1, sum);
    }
    for (double& share : sum) {
      share /= static_cast<double>(rows.size());
    }
    return sum;
  }

  /// By power iteration, from a start that is the same for any galaxies.
  [[nodiscard]] Point principal_axis(const Members& rows, const Point& mean) const {
    Point axis = zeros();
    std::ranges::generate(axis, [random = Random(0)]() mutable { return random.uniform(-1, 1); });
    for (int round = 0; round < kMostRounds; ++round) {
      const double origin = dot(mean, axis);
      Point next = zeros();
      for (const Index row : rows) {
        add(row, along(row, axis) - origin, next);
      }
      const double length = std::sqrt(dot(next, next));
      if (length == 0) {
        break;
      }
      for (double& value : next) {
        value /= length;
      }
      axis.swap(next);
      if (round > 0 && dot(axis, next) > 1 - 1e-7) {
        break;
      }
    }
    return axis;
  }

  /// Positive for a code that is nearer to `second`.
  [[nodiscard]] Point votes(const Point& first, const Point& second) const {
    Point result = zeros();
    for (Index start = 0; start < std::ssize(result); start += alphabet_) {
      double offset = 0;
      for (Index i = start; i < start + alphabet_; ++i) {
        offset += (second[i] * second[i] - first[i] * first[i]) / 2;
      }
      for (Index i = start; i < start + alphabet_; ++i) {
        result[i] = second[i] - first[i] - offset;
      }
    }
    return result;
  }

 private:
  const CodeMatrix* codes_;
  Index alphabet_;
};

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

/// Evenly spaced, with both ends: in sorted rows, those differ unless all are the same.
Members thinned(const Members& members) {
  const Index count = std::min(std::ssize(members), kMostFitted);
  Members rows(count);
  for (Index i = 0; i < count; ++i) {
    rows[i] = members[i * (std::ssize(members) - 1) / (count - 1)];
  }
  return rows;
}

struct Boundary {
  Point votes;
  double gain = 0;
};

/// Two rounds of 2-means. More would let a few galaxies lead it far from where it started.
Boundary refine(const OneHot& space, const Members& rows, Sides sides) {
  Boundary boundary{space.zeros()};
  for (int round = 0; sides.two(); ++round) {
    Point first = space.centre(sides.first);
    Point second = space.centre(sides.second);
    const double apart = dot(first, first) + dot(second, second) - 2 * dot(first, second);
    boundary.gain = apart * static_cast<double>(sides.first.size() * sides.second.size());
    if (round == 2) {
      break;
    }
    if (dot(first, first) < dot(second, second)) {
      first.swap(second);
    }
    boundary.votes = space.votes(first, second);
    sides = divide(rows, [&](Index row) { return space.along(row, boundary.votes) > 0; });
  }
  return boundary;
}

Point fit_votes(const OneHot& space, const Members& rows, bool search) {
  const Point mean = space.centre(rows);
  const Point axis = space.principal_axis(rows, mean);
  std::vector<double> cuts{dot(mean, axis)};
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
  return best.votes;
}

}  // namespace

Verdict judge(std::span<const float> votes, std::span<const Code> code) {
  const Index positions = std::ssize(code);
  const Index alphabet = std::ssize(votes) / positions;
  double sum = 0;
  double squares = 0;
  for (Index p = 0; p < positions; ++p) {
    const double vote = code[p] < alphabet ? votes[p * alphabet + code[p]] : 0;
    sum += vote;
    squares += vote * vote;
  }
  const double variance = std::max(squares - sum * sum / static_cast<double>(positions), 1e-30);
  return {sum > 0, std::erfc(-std::abs(sum) / std::sqrt(2 * variance)) / 2};
}

double scatter(const CodeMatrix& codes, const Members& members, Index alphabet) {
  const Point centre = OneHot(codes, alphabet).centre(members);
  return static_cast<double>(members.size()) *
         (static_cast<double>(codes.positions) - dot(centre, centre)) / 2;
}

Bisection bisect(const CodeMatrix& codes, const Members& members, Index alphabet) {
  const Point fitted =
      fit_votes(OneHot(codes, alphabet), thinned(members), std::ssize(members) == codes.rows());
  // The sides come from the votes as they are stored, so that the same code always goes one way.
  std::vector<float> votes(fitted.begin(), fitted.end());
  Sides sides = divide(members, [&](Index row) { return judge(votes, codes.row(row)).second; });
  if (!sides.two()) {
    const auto middle = members.begin() + (std::ssize(members) + 1) / 2;
    return {
        std::vector<float>(votes.size()), {members.begin(), middle}, {middle, members.end()}, 0};
  }
  const double gain = scatter(codes, members, alphabet) - scatter(codes, sides.first, alphabet) -
                      scatter(codes, sides.second, alphabet);
  return {std::move(votes), std::move(sides.first), std::move(sides.second), gain};
}

}  // namespace vqmorph
