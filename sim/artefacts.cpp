#include "sim/artefacts.hpp"

#include <algorithm>
#include <cmath>

#include "sim/paint.hpp"
#include "sim/stars.hpp"

namespace vqmorph {
namespace {

void add_trail(Image& image, double height, double away, Random& random) {
  const double width = random.log_uniform(0.6, 3.5);
  paint(image, random.angle(), away,
        [&](double, double v) { return height * gaussian(v / width); });
}

void add_cosmic_ray(Image& image, double height, double away, Random& random) {
  const double length = random.log_uniform(0.4, 4);
  const double along = away * random.normal();
  paint(image, random.angle(), away, [&](double u, double v) {
    return height * gaussian((u - along) / length) * gaussian(v / 0.45);
  });
}

void add_gradient(Image& image, double rise, Random& random) {
  const auto side = static_cast<double>(image.width);
  const double curve = random.chance(0.5) ? random.uniform(0, 1.5) : 0;
  paint(image, random.angle(), 0,
        [&](double u, double) { return rise * u / side * (1 + curve * u / side); });
}

void saturate(Image& image, double level) {
  for (float& pixel : image.pixels) {
    pixel = std::min(pixel, static_cast<float>(level));
  }
}

}  // namespace

void spoil(Image& image, const Levels& levels, Random& random) {
  const auto side = static_cast<double>(image.width);
  if (random.chance(0.03)) {
    add_trail(image, levels.noise * random.log_uniform(1, 12), 0.15 * side * random.normal(),
              random);
  }
  if (random.chance(0.07)) {
    add_cosmic_ray(image, levels.peak * random.log_uniform(0.5, 8), 0.08 * side * random.normal(),
                   random);
  }
  if (random.chance(0.08)) {
    add_gradient(image, levels.noise * random.uniform(0, 4), random);
  }
  if (random.chance(0.02)) {
    const Index column = image.width / 4 + random.below(image.width / 2);
    const double offset = levels.noise * 5 * random.normal();
    for (Index y = 0; y < image.height; ++y) {
      image.at(y, column) += static_cast<float>(offset);
    }
  }
  if (random.chance(0.06)) {
    saturate(image,
             levels.sky + std::max(levels.peak * random.uniform(0.25, 0.9), 5 * levels.noise));
  }
}

double add_impostor(Image& image, double seeing, double noise, Random& random) {
  const auto side = static_cast<double>(image.width);
  const double height = noise * random.log_uniform(6, 5000);
  const double kind = random.uniform();
  if (kind < 0.64) {
    const double bright = height * (random.chance(0.35) ? random.log_uniform(1, 30) : 1);
    add_star(image, bright, seeing, 0.5 * random.normal(), random);
    return bright;
  }
  if (kind < 0.71) {
    add_trail(image, std::min(height, 200 * noise), 2 * random.normal(), random);
  } else if (kind < 0.78) {
    add_gradient(image, std::min(height, 300 * noise), random);
  } else if (kind < 0.81) {  // The glare of a star far from the centre.
    add_star(image, height, 3 * seeing, side * random.uniform(0.3, 0.7), random);
  } else if (kind < 0.84) {  // The telescope's pupil, out of focus.
    const double radius = side * random.uniform(0.08, 0.4);
    const double hole = radius * random.uniform(0, 0.5);
    paint(image, random.angle(), 0.3 * radius * random.normal(), [&](double u, double v) {
      const double r = std::hypot(u, v);
      return std::min(height, 40 * noise) * std::clamp(std::min(radius - r, r - hole), 0.0, 1.0);
    });
  } else if (kind < 0.87) {
    add_cosmic_ray(image, height, 0.3, random);
  } else {
    return 3 * noise;
  }
  return height;
}

}  // namespace vqmorph
