#pragma once

#include <vector>

#include "base/code_matrix.hpp"
#include "cluster/tree.hpp"

namespace vqmorph {

/// A number for each code at each position.
using Point = std::vector<double>;

double dot(const Point& a, const Point& b);

/// Codes as points with a one for each position's code, whose squared distance is twice the Hamming
/// distance. The space also has a metric in which a direction counts by the variance of all the
/// galaxies along it: two galaxies are near if their Hamming distances to the others are alike.
/// The sample settles the wide directions best, so boundaries drawn in it are steadier.
class OneHot {
 public:
  /// `codes` must outlive it. The metric is that of these rows.
  OneHot(const CodeMatrix& codes, const Members& all);

  [[nodiscard]] const CodeMatrix& codes() const { return *codes_; }
  [[nodiscard]] Index alphabet() const { return alphabet_; }
  [[nodiscard]] Point zeros() const { return Point(codes_->positions * alphabet_); }

  /// Enough of the members to fit an axis to, evenly spaced and with both ends.
  static Members thinned(const Members& members);

  [[nodiscard]] double along(Index row, const Point& axis) const;
  [[nodiscard]] Point centre(const Members& rows) const;
  /// The sum of the rows' Hamming distances to each other, over twice their number.
  [[nodiscard]] double scatter(const Members& rows) const;

  /// The product of the metric and a difference of points.
  [[nodiscard]] Point weigh(const Point& difference) const;
  /// That along which the rows are widest in the metric.
  [[nodiscard]] Point principal_axis(const Members& rows) const;

 private:
  struct Direction {
    Point axis;
    double variance;
  };

  void add(Index row, double weight, Point& sum) const;
  /// Power iteration of `transform` x the rows' covariance, from a start that is the same for any.
  [[nodiscard]] Direction iterate(const Members& rows, auto transform) const;

  const CodeMatrix* codes_;
  Index alphabet_;
  /// Of all the galaxies. The last one's variance serves the rest.
  std::vector<Direction> widest_;
};

}  // namespace vqmorph
