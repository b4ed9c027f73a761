#include "cluster/one_hot.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/random.hpp"

namespace vqmorph {
namespace {

constexpr Index kMaxFitted = 20'000;
constexpr std::size_t kDirections = 12;
constexpr int kMaxRounds = 100;

void add_multiple(Point& sum, double factor, const Point& point) {
  for (std::size_t i = 0; i < sum.size(); ++i) {
    sum[i] += factor * point[i];
  }
}

}  // namespace

double dot(const Point& a, const Point& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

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
    found.variance = std::sqrt(dot(next, next));
    if (found.variance == 0) {
      break;
    }
    for (double& value : next) {
      value /= found.variance;
    }
    found.axis.swap(next);
    if (round > 0 && dot(found.axis, next) > 1 - 1e-7) {
      break;
    }
  }
  return found;
}

OneHot::OneHot(const CodeMatrix& codes)
    : codes_(&codes), alphabet_(std::ranges::max(codes.values) + Index{1}) {
  Members all(codes.rows());
  std::iota(all.begin(), all.end(), 0);
  const Members rows = thinned(all);
  while (widest_.size() < kDirections) {
    Direction next = iterate(rows, [&](Point point) {
      for (const Direction& known : widest_) {
        add_multiple(point, -dot(point, known.axis), known.axis);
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
  for (double& share : sum) {
    share /= static_cast<double>(rows.size());
  }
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
    add_multiple(result, (variance / widest_.back().variance - 1) * dot(difference, axis), axis);
  }
  return result;
}

Point OneHot::principal_axis(const Members& rows) const {
  return iterate(rows, [&](const Point& point) { return weigh(point); }).axis;
}

}  // namespace vqmorph
