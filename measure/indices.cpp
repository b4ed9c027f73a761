#include "measure/indices.hpp"

#include <array>
#include <numbers>

namespace vqmorph {
namespace {

constexpr double kAperture = 1.5;  ///< In Petrosian radii.

/// The light at the point opposite a pixel, through a centre.
class Mirror {
 public:
  Mirror(const Image& light, double x, double y)
      : light_(&light),
        x_(static_cast<Index>(std::floor(2 * x))),
        y_(static_cast<Index>(std::floor(2 * y))),
        across_(static_cast<float>(2 * x - std::floor(2 * x))),
        down_(static_cast<float>(2 * y - std::floor(2 * y))) {}

  /// NaN if that is outside the image.
  [[nodiscard]] float opposite(Index y, Index x) const { return between(y_ - y, x_ - x); }

  /// With the same weights, from this pixel and the three after it.
  [[nodiscard]] float between(Index y, Index x) const {
    if (y < 0 || x < 0 || !light_->contains(y + 1, x + 1)) {
      return NAN;
    }
    const auto line = [&](Index row) {
      return light_->at(row, x) + across_ * (light_->at(row, x + 1) - light_->at(row, x));
    };
    return line(y) + down_ * (line(y + 1) - line(y));
  }

 private:
  const Image* light_;
  Index x_;
  Index y_;
  float across_;
  float down_;
};

/// The mean size of value(y, x) on the sky: outside the aperture or, if that leaves too little, in
/// the corners. It comes from the median, so that stars do not count.
double mean_size_on_sky(const Image& light, const Ellipse& circle, double radius, auto value) {
  constexpr double kMeanOverMedian = 1.183;  // Of the size of a normal variable.
  constexpr Index kEnough = 2000;
  radius = std::min(radius, static_cast<double>(std::min(light.height, light.width)) / 2);
  const auto step = static_cast<Index>(std::sqrt(std::ssize(light.pixels) / kEnough + 1));
  std::vector<float> sizes;
  for (Index y = 0; y < light.height; y += step) {
    for (Index x = 0; x < light.width; x += step) {
      // A pixel of exactly 0 is one that was missing.
      if (const float size = std::abs(value(y, x));
          std::isfinite(size) && light.at(y, x) != 0 &&
          circle.radius_at(static_cast<double>(y), static_cast<double>(x)) > radius) {
        sizes.push_back(size);
      }
    }
  }
  const auto middle = sizes.begin() + std::ssize(sizes) / 2;
  std::ranges::nth_element(sizes, middle);
  return sizes.empty() ? 0 : kMeanOverMedian * *middle;
}

struct Place {
  double x;
  double y;
};

Place place_of(const Image& image, Index pixel) {
  const auto [row, column] = std::div(pixel, image.width);
  return {static_cast<double>(column), static_cast<double>(row)};
}

}  // namespace

Ellipse centre_of_symmetry(const Image& light, Ellipse circle, const Ellipse& other,
                           double radius) {
  constexpr int kMaxMoves = 12;
  std::vector<std::array<Index, 2>> pixels;
  circle.for_pixels(light, radius, [&](Index y, Index x, double) { pixels.push_back({y, x}); });
  const auto mismatch = [&](double x, double y) {
    const Mirror mirror(light, x, y);
    float sum = 0;
    for (const auto [row, column] : pixels) {
      const float gap = std::abs(light.at(row, column) - mirror.opposite(row, column));
      sum += std::isnan(gap) ? std::abs(light.at(row, column)) : gap;
    }
    return sum;
  };
  float least = mismatch(circle.x, circle.y);
  if (const float found = mismatch(other.x, other.y); found < least) {
    least = found;
    circle = {other.x, other.y};
  }
  int moves = 0;
  for (double step = 0.4; step > 0.02 && moves < kMaxMoves;) {
    const int before = moves;
    for (const auto [dx, dy] : std::array<Place, 4>{{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}}) {
      if (const float found = mismatch(circle.x + step * dx, circle.y + step * dy); found < least) {
        least = found;
        circle.x += step * dx;
        circle.y += step * dy;
        ++moves;
      }
    }
    step /= moves == before ? 2 : 1;
  }
  return circle;
}

double asymmetry(const Image& light, const Ellipse& circle, double petrosian) {
  constexpr Index kUncorrelated = 4;
  const Mirror mirror(light, circle.x, circle.y);
  const double noise = mean_size_on_sky(
      light, circle, kAperture * petrosian,
      [&](Index y, Index x) { return light.at(y, x) - mirror.between(y, x + kUncorrelated); });
  double difference = 0;
  double total = 0;
  circle.for_pixels(light, kAperture * petrosian, [&](Index y, Index x, double) {
    if (const float other = mirror.opposite(y, x); !std::isnan(other)) {
      difference += std::abs(light.at(y, x) - other) - noise;
      total += std::abs(light.at(y, x));
    }
  });
  return difference / total;
}

double smoothness(const Image& light, const Ellipse& circle, double petrosian) {
  constexpr double kWidth = 0.25;  // Of the filter, and of the centre that is left out.
  const Image blurred = boxcar(light, kWidth * petrosian);
  const auto excess = [&](Index y, Index x) { return light.at(y, x) - blurred.at(y, x); };
  // Only excesses count, and they are half of the noise.
  const double noise = mean_size_on_sky(light, circle, kAperture * petrosian, excess) / 2;
  double clumps = 0;
  double total = 0;
  circle.for_pixels(light, kAperture * petrosian, [&](Index y, Index x, double radius) {
    if (radius > kWidth * petrosian) {
      clumps += std::max(excess(y, x), 0.F) - noise;
      total += light.at(y, x);
    }
  });
  return total > 0 ? clumps / total : NAN;
}

double gini(const Image& light, std::span<const Index> pixels) {
  std::vector<float> sizes;
  for (const Index pixel : pixels) {
    sizes.push_back(std::abs(light.pixels[pixel]));
  }
  std::ranges::sort(sizes);
  const auto count = static_cast<double>(sizes.size());
  double weighted = 0;
  double total = 0;
  for (double rank = 1; const float size : sizes) {
    weighted += (2 * rank++ - count - 1) * size;
    total += size;
  }
  return weighted / (total * (count - 1));
}

double m20(const Image& light, std::span<const Index> pixels) {
  const Ellipse centre = moments_of(light, pixels);
  std::vector<std::pair<float, double>> by_light;
  double flux = 0;
  double moment = 0;
  for (const Index pixel : pixels) {
    const auto [x, y] = place_of(light, pixel);
    const double squared = std::pow(x - centre.x, 2) + std::pow(y - centre.y, 2);
    by_light.emplace_back(light.pixels[pixel], squared);
    flux += light.pixels[pixel];
    moment += light.pixels[pixel] * squared;
  }
  std::ranges::sort(by_light, std::greater());
  double brightest = 0;
  double left = 0.2 * flux;
  for (auto next = by_light.begin(); left > 0 && next != by_light.end(); ++next) {
    brightest += std::min<double>(next->first, left) * next->second;
    left -= next->first;
  }
  return std::log10(brightest / moment);
}

Ellipse moments_of(const Image& light, std::span<const Index> pixels) {
  constexpr double kPixelVariance = 1.0 / 12;
  const Place origin = place_of(light, pixels.front());
  std::array<double, 6> sums{};
  auto& [weight, x, y, xx, xy, yy] = sums;
  for (const Index pixel : pixels) {
    const double value = std::max(light.pixels[pixel], 1e-30F);
    const double dx = place_of(light, pixel).x - origin.x;
    const double dy = place_of(light, pixel).y - origin.y;
    sums = {weight + value,       x + value * dx,       y + value * dy,
            xx + value * dx * dx, xy + value * dx * dy, yy + value * dy * dy};
  }
  x /= weight;
  y /= weight;
  xx = xx / weight - x * x + kPixelVariance;
  xy = xy / weight - x * y;
  yy = yy / weight - y * y + kPixelVariance;
  const double gap = std::hypot((xx - yy) / 2, xy);
  return {origin.x + x, origin.y + y, std::sqrt(((xx + yy) / 2 - gap) / ((xx + yy) / 2 + gap)),
          std::fmod(std::atan2(2 * xy, xx - yy) / 2 + std::numbers::pi, std::numbers::pi)};
}

}  // namespace vqmorph
