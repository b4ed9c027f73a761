#include "prep/background.hpp"

#include <optional>

#include "prep/filters.hpp"

namespace vqmorph {
namespace {

/// Of value(y, x) over the image's valid pixels between two shares of the field's radius.
std::optional<double> ring_quantile(const Image& image, double inner, double outer, double share,
                                    auto value) {
  const InscribedCircle field(image);
  std::vector<float> values;
  for (Index y = 0; y < image.height; ++y) {
    for (Index x = 0; x < image.width; ++x) {
      const double distance = field.distance(y, x) / field.radius;
      if (distance > inner && distance < outer && std::isfinite(image.at(y, x))) {
        values.push_back(value(y, x));
      }
    }
  }
  if (values.empty()) {
    return std::nullopt;
  }
  const auto at = values.begin() + static_cast<Index>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, at);
  return *at;
}

/// Below the rim's median, which the galaxy and its neighbours raise.
double sky_level(const Image& image) {
  const auto level =
      ring_quantile(image, 0.8, 1, 0.3, [&](Index y, Index x) { return image.at(y, x); });
  return level ? *level : measure_sky(image).level;
}

/// The scatter of single pixels would include the galaxy's slope, and falls by a third when an
/// image is resampled. The difference between two blurs has little of either fault.
double noise_of(const Image& image, const Image& smooth) {
  constexpr double kMedianOfUnitNoise = 0.0725;
  const Image twice = smoothed(smooth);
  const auto difference = [&](Index y, Index x) {
    return std::abs(smooth.at(y, x) - twice.at(y, x));
  };
  return ring_quantile(image, 0.6, 0.87, 0.5, difference).value_or(0) / kMedianOfUnitNoise;
}

}  // namespace

BackgroundSubtracted subtract_background(const Image& image, bool sky_removed) {
  const double sky = sky_removed ? 0 : sky_level(image);
  const InscribedCircle field(image);
  Image light(image.height, image.width);
  for (Index y = 0; y < image.height; ++y) {
    for (Index x = 0; x < image.width; ++x) {
      const double inside = std::clamp(field.radius - field.distance(y, x), 0.0, 1.0);
      light.at(y, x) = static_cast<float>(inside * (pixel_or_neighbours(image, y, x, sky) - sky));
    }
  }
  Image smooth = smoothed(light);
  const double noise = noise_of(image, smooth);
  return {std::move(light), std::move(smooth), {sky, noise}};
}

}  // namespace vqmorph
