#pragma once

#include <numbers>

#include "base/findings.hpp"
#include "kernels/galaxy/plane.hpp"

namespace vqmorph::galaxy {

struct WeightedSums {
  double sum = 0;
  double x = 0;
  double y = 0;
  double xx = 0;
  double xy = 0;
  double yy = 0;
};

/// About the ellipse's centre, with its Gaussian as the weight, out to five sigma. No pixel counts
/// for more than 1. `columns` is the light transposed, so that rows advance side by side. Along a
/// row, the ratio of one weight to the next changes by a constant factor, so there is no
/// exponential for each pixel.
VQ_STAGE WeightedSums weigh(auto team, Plane columns, AdaptiveMoments ellipse) {
  using Real = decltype(team)::Real;
  constexpr int kWidth = decltype(team)::kWidth;
  const double cosine = cos(ellipse.angle);
  const double sine = sin(ellipse.angle);
  const double major = 1 / (ellipse.radius * ellipse.radius);
  const double minor = major / (ellipse.axis_ratio * ellipse.axis_ratio);
  // The exponent is -(a dx^2 + 2 b dx dy + c dy^2) / 2.
  const double a = major * cosine * cosine + minor * sine * sine;
  const double b = (major - minor) * cosine * sine;
  const double c = major * sine * sine + minor * cosine * cosine;
  const auto bend = static_cast<Real>(exp(-a));
  const auto extent = [](double centre, double reach, int length) {
    const auto end = static_cast<double>(length);
    return Range{static_cast<Index>(bounded(centre - reach - 1, 0.0, end)),
                 static_cast<Index>(bounded(centre + reach + 3, 0.0, end))};
  };
  const Range down = extent(ellipse.y, 5 * sqrt(a / (major * minor)), columns.width);
  const Range across = extent(ellipse.x, 5 * sqrt(c / (major * minor)), columns.height);
  const auto top = static_cast<int>(down.first);
  const auto count = static_cast<int>(down.count());
  std::array<double, 6> sums{};
  for_groups(team, count, [&](int group) {
    using Rows = std::array<Real, kWidth>;
    Rows first{};
    Rows last{};
    Rows dx{};
    Rows weight{};
    Rows ratio{};
    Range used{across.last, across.first};
    for (int i = 0; i < kWidth; ++i) {
      const double dy = top + group + i - ellipse.y;
      const double room = b * b * dy * dy - a * (c * dy * dy - 25);
      last[i] = -1;
      if (room > 0 && group + i < count) {
        const double middle = ellipse.x - b * dy / a;
        const double reach = sqrt(room) / a;
        const double start = bounded(round(middle - reach), 0.0, 1e9);
        const double end = bounded(round(middle + reach), -1.0, 1e9);
        const double offset = start - ellipse.x;
        first[i] = static_cast<Real>(start);
        last[i] = static_cast<Real>(end);
        dx[i] = static_cast<Real>(offset);
        weight[i] = std::exp(
            static_cast<Real>(-(a * offset * offset + 2 * b * offset * dy + c * dy * dy) / 2));
        ratio[i] = std::exp(static_cast<Real>(-(a * (offset + 0.5) + b * dy)));
        used = {std::min(used.first, static_cast<Index>(start)),
                std::max(used.last, static_cast<Index>(end) + 1)};
      }
    }
    Rows sum{};
    Rows x{};
    Rows xx{};
    for (auto column = static_cast<int>(std::max(used.first, across.first));
         column < std::min(used.last, across.last); ++column) {
      VQ_VECTOR_LOOP for (int i = 0; i < kWidth; ++i) {
        const bool inside =
            all(static_cast<Real>(column) >= first[i], static_cast<Real>(column) <= last[i]);
        const float light = columns(column, top + group + i);
        const Real value = kept_if<Real>(inside, weight[i] * (1 < light ? 1 : light));
        sum[i] += value;
        x[i] += value * dx[i];
        xx[i] += value * dx[i] * dx[i];
        weight[i] *= inside ? ratio[i] : 1;
        ratio[i] *= inside ? bend : 1;
        dx[i] += inside ? 1 : 0;
      }
    }
    for (int i = 0; i < kWidth && group + i < count; ++i) {
      const double dy = top + group + i - ellipse.y;
      sums = {sums[0] + sum[i], sums[1] + x[i],      sums[2] + sum[i] * dy,
              sums[3] + xx[i],  sums[4] + x[i] * dy, sums[5] + sum[i] * dy * dy};
    }
  });
  sums = team.total(sums);
  return {sums[0], sums[1], sums[2], sums[3], sums[4], sums[5]};
}

/// Of the major axis, in [0, pi).
VQ_HOST_DEVICE inline double angle_of(double xx, double xy, double yy) {
  constexpr double kPi = std::numbers::pi;
  return fmod(atan2(2 * xy, xx - yy) / 2 + kPi, kPi);
}

/// Adaptive second moments (Bernstein & Jarvis 2002) of the galaxy at (x, y) on a sky of zero.
/// The centre moves by at most `leeway`, and the radius is at most `most_radius`.
VQ_STAGE AdaptiveMoments fit_adaptive_moments(auto team, Scratch scratch, Plane light, double x,
                                              double y, double leeway, double most_radius) {
  constexpr int kMaxRounds = 40;
  constexpr double kMinRadius = 1.2;
  const Plane columns = transposed(team, scratch, light);
  AdaptiveMoments ellipse{x, y, fmin(6.0, most_radius), 1, 0};
  for (int round = 0; round < kMaxRounds; ++round) {
    const WeightedSums m = weigh(team, columns, ellipse);
    if (!(m.sum > 0)) {
      break;
    }
    const double dx = m.x / m.sum;
    const double dy = m.y / m.sum;
    // A Gaussian weighted by itself has half its own variance.
    const double xx = 2 * (m.xx / m.sum - dx * dx);
    const double xy = 2 * (m.xy / m.sum - dx * dy);
    const double yy = 2 * (m.yy / m.sum - dy * dy);
    const auto sigma = [=](double sign) {
      const double variance = (xx + yy) / 2 + sign * hypot((xx - yy) / 2, xy);
      return fmax(fmin(sqrt(fmax(variance, 0.0)), most_radius), kMinRadius);
    };
    const double away_x = ellipse.x + dx - x;
    const double away_y = ellipse.y + dy - y;
    const double kept = leeway / fmax(hypot(away_x, away_y), leeway);
    const AdaptiveMoments next{x + kept * away_x, y + kept * away_y, sigma(1), sigma(-1) / sigma(1),
                               angle_of(xx, xy, yy)};
    const double change = fabs(next.radius / ellipse.radius - 1) +
                          fabs(next.axis_ratio - ellipse.axis_ratio) +
                          hypot(next.x - ellipse.x, next.y - ellipse.y) / next.radius;
    ellipse = next;
    if (change < 1e-3) {
      break;
    }
  }
  return ellipse;
}

}  // namespace vqmorph::galaxy
