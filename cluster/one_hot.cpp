#include "cluster/one_hot.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "base/random.hpp"

namespace vqmorph {
namespace {

constexpr Index kMaxFitted = 20'000;
constexpr std::size_t kDirections = 12;
/// Axes of nearly equal variance are still mixed after this many, which is harmless: the metric
/// gives them nearly equal weights. Another number would move the boundaries of fine classes.
constexpr int kMaxRounds = 100;

Eigen::Map<Eigen::VectorXd> vector_of(Point& point) { return {point.data(), std::ssize(point)}; }

Eigen::Map<const Eigen::VectorXd> vector_of(const Point& point) {
  return {point.data(), std::ssize(point)};
}

}  // namespace

double dot(const Point& a, const Point& b) { return vector_of(a).dot(vector_of(b)); }

OneHot::Direction OneHot::iterate(const Members& rows, auto transform) const {
  const Point mean = centre(rows);
  Direction found{zeros(), 0};
  std::ranges::generate(
      found.axis, [random = Random(widest_.size())]() mutable { return random.uniform(-1, 1); });
  for (int round = 0; round < kMaxRounds; ++round) {
    const double origin = dot(mean, found.axis);
    Point next = zeros();
    for (const Index row : rows) {
      add(row, (along(row, found.axis) - origin) / static_cast<double>(rows.size()), next);
    }
    next = transform(std::move(next));
    found.variance = vector_of(next).norm();
    if (found.variance == 0) {
      break;
    }
    vector_of(next) /= found.variance;
    found.axis.swap(next);
    if (round > 0 && dot(found.axis, next) > 1 - 1e-7) {
      break;
    }
  }
  return found;
}

OneHot::OneHot(const CodeMatrix& codes, const Members& all)
    : codes_(&codes), alphabet_(std::ranges::max(codes.values) + Index{1}) {
  const Members rows = thinned(all);
  while (widest_.size() < kDirections) {
    Direction next = iterate(rows, [&](Point point) {
      for (const Direction& known : widest_) {
        vector_of(point) -= dot(point, known.axis) * vector_of(known.axis);
      }
      return point;
    });
    if (next.variance < 1e-9) {  // Nothing is left but rounding.
      break;
    }
    widest_.push_back(std::move(next));
  }
}

Members OneHot::thinned(const Members& members) {
  if (std::ssize(members) <= kMaxFitted) {
    return members;
  }
  Members rows(kMaxFitted);
  for (Index i = 0; i < kMaxFitted; ++i) {
    rows[i] = members[i * (std::ssize(members) - 1) / (kMaxFitted - 1)];
  }
  return rows;
}

void OneHot::add(Index row, double weight, Point& sum) const {
  double* position = sum.data();
  for (const Code code : codes_->row(row)) {
    position[code] += weight;
    position += alphabet_;
  }
}

double OneHot::along(Index row, const Point& axis) const {
  const Code* code = codes_->row(row).data();
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (Index p = 0; p < codes_->positions; ++p) {
    sum += axis[p * alphabet_ + code[p]];
  }
  return sum;
}

Point OneHot::centre(const Members& rows) const {
  Point sum = zeros();
  for (const Index row : rows) {
    add(row, 1, sum);
  }
  vector_of(sum) /= static_cast<double>(rows.size());
  return sum;
}

double OneHot::scatter(const Members& rows) const {
  const Point mean = centre(rows);
  return static_cast<double>(rows.size()) *
         (static_cast<double>(codes_->positions) - dot(mean, mean)) / 2;
}

Point OneHot::weigh(const Point& difference) const {
  Point result = difference;
  for (const auto& [axis, variance] : widest_) {
    vector_of(result) +=
        (variance / widest_.back().variance - 1) * dot(difference, axis) * vector_of(axis);
  }
  return result;
}

Point OneHot::principal_axis(const Members& rows) const {
  return iterate(rows, [&](const Point& point) { return weigh(point); }).axis;
}

}  // namespace vqmorph
