#pragma once

#include <numbers>

#include "base/findings.hpp"
#include "kernels/galaxy/plane.hpp"

namespace vqmorph::galaxy {

/// For each row, the state of its sums. Along a row, the ratio of one Gaussian weight to the next
/// changes by a constant factor, so there is no exponential for each pixel.
struct RowSums {
  double* first;
  double* last;
  double* dx;
  double* weight;
  double* ratio;
  double* sum;
  double* x;
  double* xx;
};

struct WeightedSums {
  double sum = 0;
  double x = 0;
  double y = 0;
  double xx = 0;
  double xy = 0;
  double yy = 0;
};

/// About the ellipse's centre, with its Gaussian as the weight, out to five sigma. `columns` is the
/// light transposed, so that the rows advance side by side.
VQ_STAGE WeightedSums weigh(auto team, Plane columns, AdaptiveMoments ellipse, RowSums rows) {
  const double cosine = cos(ellipse.angle);
  const double sine = sin(ellipse.angle);
  const double major = 1 / (ellipse.radius * ellipse.radius);
  const double minor = major / (ellipse.axis_ratio * ellipse.axis_ratio);
  // The exponent is -(a dx^2 + 2 b dx dy + c dy^2) / 2.
  const double a = major * cosine * cosine + minor * sine * sine;
  const double b = (major - minor) * cosine * sine;
  const double c = major * sine * sine + minor * cosine * cosine;
  const double bend = exp(-a);
  const auto extent = [](double centre, double reach, int length) {
    const auto end = static_cast<double>(length);
    return Range{static_cast<Index>(bounded(centre - reach - 1, 0.0, end)),
                 static_cast<Index>(bounded(centre + reach + 3, 0.0, end))};
  };
  const Range down = extent(ellipse.y, 5 * sqrt(a / (major * minor)), columns.width);
  const Range across = extent(ellipse.x, 5 * sqrt(c / (major * minor)), columns.height);
  const auto top = static_cast<int>(down.first);
  const auto count = static_cast<int>(down.count());
  for_each(team, whole_vectors(count), [=](int i) {
    const double dy = top + i - ellipse.y;
    const double room = b * b * dy * dy - a * (c * dy * dy - 25);
    rows.last[i] = -1;
    rows.first[i] = rows.dx[i] = rows.weight[i] = rows.ratio[i] = rows.sum[i] = rows.x[i] =
        rows.xx[i] = 0;
    if (room > 0 && i < count) {
      const double middle = ellipse.x - b * dy / a;
      const double reach = sqrt(room) / a;
      rows.first[i] = bounded(round(middle - reach), 0.0, 1e9);
      rows.last[i] = round(middle + reach);
      const double dx = rows.dx[i] = rows.first[i] - ellipse.x;
      rows.weight[i] = exp(-(a * dx * dx + 2 * b * dx * dy + c * dy * dy) / 2);
      rows.ratio[i] = exp(-(a * (dx + 0.5) + b * dy));
    }
  });
  for (auto column = static_cast<int>(across.first); column < across.last; ++column) {
    team.each(whole_vectors(count), [=](int i) {
      const bool inside = all(column >= rows.first[i], column <= rows.last[i]);
      const double dx = rows.dx[i];
      const double value = kept_if(inside, rows.weight[i] * columns(column, top + i));
      rows.sum[i] += value;
      rows.x[i] += value * dx;
      rows.xx[i] += value * dx * dx;
      rows.weight[i] *= kept_if(inside, rows.ratio[i]) + kept_if(!inside, 1.0);
      rows.ratio[i] *= inside ? bend : 1;
      rows.dx[i] = dx + kept_if(inside, 1.0);
    });
  }
  team.sync();
  WeightedSums sums;
  for (int i = 0; i < count; ++i) {
    const double dy = top + i - ellipse.y;
    sums = {sums.sum + rows.sum[i], sums.x + rows.x[i],       sums.y + rows.sum[i] * dy,
            sums.xx + rows.xx[i],   sums.xy + rows.x[i] * dy, sums.yy + rows.sum[i] * dy * dy};
  }
  return sums;
}

/// Of the major axis, in [0, pi).
VQ_HOST_DEVICE inline double angle_of(double xx, double xy, double yy) {
  constexpr double kPi = std::numbers::pi;
  return fmod(atan2(2 * xy, xx - yy) / 2 + kPi, kPi);
}

/// Adaptive second moments (Bernstein & Jarvis 2002) of the galaxy at (x, y) on a sky of zero.
/// No pixel counts for more than 1. The centre moves by at most `leeway`, and the radius is at most
/// `most_radius`.
VQ_STAGE AdaptiveMoments fit_adaptive_moments(auto team, Scratch scratch, Plane light, double x,
                                              double y, double leeway, double most_radius) {
  constexpr int kMaxRounds = 40;
  constexpr double kMinRadius = 1.2;
  const Plane columns = scratch.plane(team, light.width, light.height);
  transpose(team, light, columns);
  fill(team, columns,
       [=](int row, int column) { return 1 < columns(row, column) ? 1 : columns(row, column); });
  const auto line = [&] { return scratch.take<double>(whole_vectors(light.height)); };
  const RowSums rows{line(), line(), line(), line(), line(), line(), line(), line()};
  AdaptiveMoments ellipse{x, y, fmin(6.0, most_radius), 1, 0};
  for (int round = 0; round < kMaxRounds; ++round) {
    const WeightedSums m = weigh(team, columns, ellipse, rows);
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
