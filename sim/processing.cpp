#include "sim/processing.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "sim/observe.hpp"
#include "sim/render.hpp"

namespace vqmorph {
namespace {

/// From light above the sky to a picture's levels. It is linear below the toe.
struct Stretch {
  double white;
  double toe;
  double gamma;  ///< If 0, it is an asinh (Lupton et al. 2004).
  double black;  ///< The sky's level.

  [[nodiscard]] double curve(double light) const {
    return gamma > 0 ? std::pow(std::max(1 + light / toe, 0.0), gamma) - 1
                     : std::asinh(light / toe);
  }
};

Stretch of_a_survey(const Levels& levels, Random& random) {
  const double white = std::max(levels.peak * random.log_uniform(0.5, 3), 20 * levels.noise);
  const double softening =
      std::max(white * random.log_uniform(0.008, 0.25), levels.noise * random.uniform(4, 12));
  const double gamma = random.chance(0.5) ? random.uniform(0.15, 0.65) : 0;
  return {white,
          gamma > 0 ? std::max(softening * random.uniform(0.1, 1), 4 * levels.noise) : softening,
          gamma, random.chance(0.4) ? random.uniform(-2, 3) : random.uniform(3, 35)};
}

/// The faintest pixel is black. White is the brightest, or with "zscale" is near the sky.
Stretch of_a_plot(const Image& image, const Levels& levels, Random& random) {
  const double depth = 3.7 * levels.noise;
  const bool zscale = random.chance(0.3);
  const double white = std::max(zscale ? levels.noise * random.log_uniform(3, 25)
                                       : std::ranges::max(image.pixels) - levels.sky,
                                depth);
  Stretch stretch{white, 100 * white, 0, 0};
  if (const double kind = zscale ? 1 : random.uniform(); kind < 0.3) {
    stretch.toe = white * random.log_uniform(0.02, 0.2);
  } else if (kind < 0.85) {  // A logarithm or a square root.
    stretch.toe = depth + white * random.log_uniform(3e-4, 0.01);
    stretch.gamma = kind < 0.7 ? 0.01 : 0.5;
  }
  stretch.black = 255 / (1 - stretch.curve(white) / stretch.curve(-depth));
  return stretch;
}

}  // namespace

Tones make_picture(Image& image, const Levels& levels, Random& random) {
  const bool plotted = random.chance(0.18);
  const Stretch stretch = plotted ? of_a_plot(image, levels, random) : of_a_survey(levels, random);
  const double scale = (255 - stretch.black) / stretch.curve(stretch.white);
  // In a colour picture a burnt core may keep its hue, so that one band is less than white there.
  const double dip = !plotted && random.chance(0.4) ? random.uniform(0, 110) : 0;
  for (float& pixel : image.pixels) {
    const double light = pixel - levels.sky;
    pixel = static_cast<float>(light > stretch.white
                                   ? 255 - dip * (1 - std::sqrt(stretch.white / light))
                                   : std::max(stretch.black + scale * stretch.curve(light), 0.0));
  }
  // Some are sharpened, and others shrunk or compressed.
  const double sharpening = !plotted && random.chance(0.5) ? random.uniform(-1, 0.6) : 0;
  const Image soft = sharpening != 0 ? gaussian_blurred(image, 0.8) : image;
  for (std::size_t i = 0; i < image.pixels.size(); ++i) {
    const double value = image.pixels[i] + sharpening * (image.pixels[i] - soft.pixels[i]);
    image.pixels[i] = static_cast<float>(std::round(std::clamp(value, 0.0, 255.0)));
  }
  return {stretch.white, stretch.black, stretch.toe > stretch.white};
}

void clip_sky(Image& image, double sky, double threshold) {
  for (float& pixel : image.pixels) {
    pixel = pixel - sky > threshold ? static_cast<float>(pixel - sky) : 0;
  }
}

Image enlarged(const Image& image, double zoom, Index most, bool smoothly) {
  const Index side = std::min(static_cast<Index>(zoom * static_cast<double>(image.width)), most);
  const auto source = [&](Index pixel) {
    const double place =
        (static_cast<double>(2 * pixel + 1 - side) / zoom + static_cast<double>(image.width - 1)) /
        2;
    return smoothly ? place : std::round(place);
  };
  Image result(side, side);
  for (Index y = 0; y < side; ++y) {
    for (Index x = 0; x < side; ++x) {
      result.at(y, x) = bilinear(image, source(y), source(x));
    }
  }
  return result;
}

void cut_off(Image& light, double radius) {
  constexpr int kSamples = 16;
  const double middle = static_cast<double>(light.width - 1) / 2;
  std::array<float, kSamples> rim{};
  for (double angle = 0; float& sample : rim) {
    angle += 2 * std::numbers::pi / kSamples;
    sample = bilinear(light, middle + radius * std::sin(angle), middle + radius * std::cos(angle));
  }
  std::ranges::sort(rim);
  for (Index y = 0; y < light.height; ++y) {
    for (Index x = 0; x < light.width; ++x) {
      const double dx = static_cast<double>(x) - middle;
      const double dy = static_cast<double>(y) - middle;
      const double kept = std::clamp(6.5 - 6 * std::sqrt(dx * dx + dy * dy) / radius, 0.0, 1.0);
      light.at(y, x) = static_cast<float>(kept * (light.at(y, x) - rim[kSamples / 3]));
    }
  }
}

}  // namespace vqmorph
