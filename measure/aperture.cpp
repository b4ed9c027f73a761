#include "measure/aperture.hpp"

#include <numeric>

namespace vqmorph {
namespace {

constexpr double kStep = 0.25;

/// Along the rows, and transposes. Sums up to any real position let the side be any real number.
Image boxcar_rows(const Image& image, double side) {
  Image result(image.width, image.height);
  std::vector<double> sums(image.width + 2);
  const auto width = static_cast<double>(image.width);
  const auto sum_to = [&](double edge) {
    const auto whole = static_cast<Index>(edge);
    return sums[whole] + (edge - static_cast<double>(whole)) * (sums[whole + 1] - sums[whole]);
  };
  for (Index y = 0; y < image.height; ++y) {
    for (Index x = 0; x < image.width; ++x) {
      sums[x + 1] = sums[x] + image.at(y, x);
    }
    for (Index x = 0; x < image.width; ++x) {
      const double low = std::max(static_cast<double>(x) + 0.5 - side / 2, 0.0);
      const double high = std::min(static_cast<double>(x) + 0.5 + side / 2, width);
      result.at(x, y) = static_cast<float>((sum_to(high) - sum_to(low)) / (high - low));
    }
  }
  return result;
}

}  // namespace

CurveOfGrowth::CurveOfGrowth(const Image& light, const Ellipse& ellipse) {
  // Near the centre a ring is thinner than a pixel, so those pixels are divided.
  constexpr double kFineRadius = 8;
  constexpr int kParts = 4;
  const double reach =
      std::hypot(std::max(ellipse.x, static_cast<double>(light.width - 1) - ellipse.x),
                 std::max(ellipse.y, static_cast<double>(light.height - 1) - ellipse.y));
  flux_.resize(static_cast<std::size_t>(reach / kStep) + 2);
  area_.resize(flux_.size());
  const auto add = [&](double radius, double value, double area) {
    if (const auto bin = static_cast<std::size_t>(radius / kStep) + 1; bin < flux_.size()) {
      flux_[bin] += value * area;
      area_[bin] += area;
    }
  };
  ellipse.for_pixels(light, reach, [&](Index y, Index x, double radius) {
    if (radius * ellipse.axis_ratio > kFineRadius) {
      add(radius, light.at(y, x), 1);
      return;
    }
    for (int down = 0; down < kParts; ++down) {
      for (int across = 0; across < kParts; ++across) {
        add(ellipse.radius_at(static_cast<double>(y) + (down + 0.5) / kParts - 0.5,
                              static_cast<double>(x) + (across + 0.5) / kParts - 0.5),
            light.at(y, x), 1.0 / (kParts * kParts));
      }
    }
  });
  std::partial_sum(flux_.begin(), flux_.end(), flux_.begin());
  std::partial_sum(area_.begin(), area_.end(), area_.begin());
}

double CurveOfGrowth::at(const std::vector<double>& curve, double radius) {
  const double place = std::clamp(radius / kStep, 0.0, static_cast<double>(curve.size() - 1));
  const std::size_t bin = std::min(static_cast<std::size_t>(place), curve.size() - 2);
  return std::lerp(curve[bin], curve[bin + 1], place - static_cast<double>(bin));
}

double CurveOfGrowth::brightness(double radius) const {
  const double half = std::max(0.5, 0.05 * radius);
  return (flux(radius + half) - flux(radius - half)) /
         (at(area_, radius + half) - at(area_, radius - half));
}

double CurveOfGrowth::petrosian_radius() const {
  constexpr double kEta = 0.2;
  constexpr std::size_t kFirstBin = 4;
  double before = 1;
  for (std::size_t bin = kFirstBin; bin < flux_.size(); ++bin) {
    const double radius = kStep * static_cast<double>(bin);
    const double ratio = brightness(radius) * area_[bin] / flux_[bin];
    if (ratio <= kEta) {
      return radius - kStep * (kEta - ratio) / (before - ratio);
    }
    before = std::isfinite(ratio) ? ratio : before;
  }
  return reach();
}

double CurveOfGrowth::reach() const { return kStep * static_cast<double>(flux_.size() - 1); }

double CurveOfGrowth::radius_of(double light) const {
  const auto bin = std::ranges::find_if(flux_, [=](double sum) { return sum >= light; });
  if (bin == flux_.begin() || bin == flux_.end()) {
    return NAN;
  }
  return kStep * (static_cast<double>(bin - flux_.begin()) - (*bin - light) / (*bin - *(bin - 1)));
}

Image boxcar(const Image& image, double side) {
  return side <= 1 ? image : boxcar_rows(boxcar_rows(image, side), side);
}

std::vector<Index> connected_component(const Image& image, Index start, double level) {
  std::vector<Index> pixels{start};
  std::vector<char> seen(image.pixels.size());
  seen[start] = 1;
  for (std::size_t next = 0; next < pixels.size(); ++next) {
    const Index y = pixels[next] / image.width;
    const Index x = pixels[next] % image.width;
    for (Index row = std::max<Index>(y - 1, 0); row < std::min(y + 2, image.height); ++row) {
      for (Index column = std::max<Index>(x - 1, 0); column < std::min(x + 2, image.width);
           ++column) {
        const Index near = row * image.width + column;
        if (seen[near] == 0 && image.pixels[near] > level) {
          seen[near] = 1;
          pixels.push_back(near);
        }
      }
    }
  }
  return pixels;
}

}  // namespace vqmorph
