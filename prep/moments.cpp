#include "prep/moments.hpp"

#include <algorithm>
#include <numbers>

namespace vqmorph {
namespace {

constexpr double kMinRadius = 1.2;

struct WeightedSums {
  double sum = 0;
  double x = 0;
  double y = 0;
  double xx = 0;
  double xy = 0;
  double yy = 0;
};

/// About the ellipse's centre, with its Gaussian as the weight, out to five sigma.
WeightedSums weigh(const Image& light, const AdaptiveMoments& ellipse) {
  const double cosine = std::cos(ellipse.angle);
  const double sine = std::sin(ellipse.angle);
  const double major = 1 / std::pow(ellipse.radius, 2);
  const double minor = major / std::pow(ellipse.axis_ratio, 2);
  // The exponent is -(a dx^2 + 2 b dx dy + c dy^2) / 2.
  const double a = major * cosine * cosine + minor * sine * sine;
  const double b = (major - minor) * cosine * sine;
  const double c = major * sine * sine + minor * cosine * cosine;
  const double bend = std::exp(-a);
  WeightedSums sums;
  for (Index row = 0; row < light.height; ++row) {
    const double dy = static_cast<double>(row) - ellipse.y;
    const double room = b * b * dy * dy - a * (c * dy * dy - 25);
    if (room <= 0) {
      continue;
    }
    const double middle = ellipse.x - b * dy / a;
    const double half = std::sqrt(room) / a;
    const Index first = std::max<Index>(std::llround(middle - half), 0);
    const Index last = std::min<Index>(std::llround(middle + half), light.width - 1);
    // Along a row, the ratio of one weight to the next changes by a constant factor.
    double dx = static_cast<double>(first) - ellipse.x;
    double weight = std::exp(-(a * dx * dx + 2 * b * dx * dy + c * dy * dy) / 2);
    double ratio = std::exp(-(a * (dx + 0.5) + b * dy));
    WeightedSums line;
    for (Index column = first; column <= last; ++column) {
      const double value = weight * std::min(light.at(row, column), 1.F);
      line.sum += value;
      line.x += value * dx;
      line.xx += value * dx * dx;
      weight *= ratio;
      ratio *= bend;
      dx += 1;
    }
    sums = {sums.sum + line.sum, sums.x + line.x,       sums.y + line.sum * dy,
            sums.xx + line.xx,   sums.xy + line.x * dy, sums.yy + line.sum * dy * dy};
  }
  return sums;
}

}  // namespace

AdaptiveMoments fit_adaptive_moments(const Image& light, double x, double y, double leeway,
                                     double most_radius) {
  constexpr int kMaxRounds = 40;
  AdaptiveMoments ellipse{x, y, std::min(6.0, most_radius), 1, 0};
  for (int round = 0; round < kMaxRounds; ++round) {
    const WeightedSums m = weigh(light, ellipse);
    if (m.sum <= 0) {
      break;
    }
    const double dx = m.x / m.sum;
    const double dy = m.y / m.sum;
    // A Gaussian weighted by itself has half its own variance.
    const double xx = 2 * (m.xx / m.sum - dx * dx);
    const double xy = 2 * (m.xy / m.sum - dx * dy);
    const double yy = 2 * (m.yy / m.sum - dy * dy);
    const auto sigma = [&](double sign) {
      const double variance = (xx + yy) / 2 + sign * std::hypot((xx - yy) / 2, xy);
      return std::max(std::min(std::sqrt(std::max(variance, 0.0)), most_radius), kMinRadius);
    };
    const double away_x = ellipse.x + dx - x;
    const double away_y = ellipse.y + dy - y;
    const double kept = leeway / std::max(std::hypot(away_x, away_y), leeway);
    const AdaptiveMoments next{
        x + kept * away_x, y + kept * away_y, sigma(1), sigma(-1) / sigma(1),
        std::fmod(std::atan2(2 * xy, xx - yy) / 2 + std::numbers::pi, std::numbers::pi)};
    const double change = std::abs(next.radius / ellipse.radius - 1) +
                          std::abs(next.axis_ratio - ellipse.axis_ratio) +
                          std::hypot(next.x - ellipse.x, next.y - ellipse.y) / next.radius;
    ellipse = next;
    if (change < 1e-3) {
      break;
    }
  }
  return ellipse;
}

}  // namespace vqmorph
