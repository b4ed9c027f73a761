#include "sim/artefacts.hpp"

#include <algorithm>
#include <cmath>

#include "sim/observe.hpp"

namespace vqmorph {
namespace {

/// Adds light(u, v), where u and v are along and across `angle`, from a point that is `away` from
/// the centre across it.
void paint(Image& image, double angle, double away, auto light) {
  const double middle = static_cast<double>(image.width - 1) / 2;
  const double cosine = std::cos(angle);
  const double sine = std::sin(angle);
  for (Index y = 0; y < image.height; ++y) {
    for (Index x = 0; x < image.width; ++x) {
      const double dx = static_cast<double>(x) - middle;
      const double dy = static_cast<double>(y) - middle;
      image.at(y, x) +=
          static_cast<float>(light(dx * cosine + dy * sine, dy * cosine - dx * sine - away));
    }
  }
}

double gaussian(double x) { return x * x < 60 ? std::exp(-x * x / 2) : 0; }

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

/// A Moffat profile, perhaps with diffraction spikes.
void add_star(Image& image, double height, double seeing, double away, Random& random) {
  const double power = random.uniform(2.2, 5);
  const double core = seeing / 2 / std::sqrt(std::pow(2, 1 / power) - 1);
  const double stretch = 1 + 0.08 * std::abs(random.normal());
  const double spikes = random.chance(0.25) ? random.log_uniform(0.002, 0.03) : 0;
  paint(image, random.angle(), away, [&](double u, double v) {
    const double squared = (u * u / stretch + v * v * stretch) / (core * core);
    const double cross = spikes > 0 ? gaussian(3 * u / seeing) + gaussian(3 * v / seeing) : 0;
    return height * (std::pow(1 + squared, -power) + spikes * cross / (1 + squared / 4));
  });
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
  if (random.chance(0.05)) {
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

void make_picture(Image& image, const Levels& levels, Random& random) {
  const double white = std::max(levels.peak * random.log_uniform(0.5, 3), 20 * levels.noise);
  const double softening =
      std::max(white * random.log_uniform(0.008, 0.25), levels.noise * random.uniform(4, 12));
  // Surveys use an asinh (Lupton et al. 2004), or a gamma curve.
  const double gamma = random.chance(0.5) ? random.uniform(0.15, 0.65) : 0;
  const double toe =
      gamma > 0 ? std::max(softening * random.uniform(0.1, 1), 4 * levels.noise) : softening;
  const auto stretched = [&](double light) {
    return gamma > 0 ? std::pow(std::max(1 + light / toe, 0.0), gamma) - 1
                     : std::asinh(light / toe);
  };
  const double black = random.chance(0.4) ? random.uniform(-2, 3) : random.uniform(3, 35);
  const double scale = (255 - black) / stretched(white);
  for (float& pixel : image.pixels) {
    pixel =
        static_cast<float>(std::clamp(black + scale * stretched(pixel - levels.sky), 0.0, 255.0));
  }
  // Some are sharpened, and others shrunk or compressed.
  const double sharpening = random.chance(0.5) ? random.uniform(-1, 0.6) : 0;
  const Image soft = sharpening != 0 ? gaussian_blurred(image, 0.8) : image;
  for (std::size_t i = 0; i < image.pixels.size(); ++i) {
    const double value = image.pixels[i] + sharpening * (image.pixels[i] - soft.pixels[i]);
    image.pixels[i] = static_cast<float>(std::round(std::clamp(value, 0.0, 255.0)));
  }
}

double add_impostor(Image& image, double seeing, double noise, Random& random) {
  const auto side = static_cast<double>(image.width);
  const double height = noise * random.log_uniform(6, 5000);
  const double kind = random.uniform();
  if (kind < 0.4) {
    add_star(image, height, seeing, 0.5 * random.normal(), random);
  } else if (kind < 0.55) {
    add_trail(image, std::min(height, 200 * noise), 2 * random.normal(), random);
  } else if (kind < 0.68) {
    add_gradient(image, std::min(height, 300 * noise), random);
  } else if (kind < 0.73) {  // The glare of a star far from the centre.
    add_star(image, height, 3 * seeing, side * random.uniform(0.3, 0.7), random);
  } else if (kind < 0.78) {  // The telescope's pupil, out of focus.
    const double radius = side * random.uniform(0.08, 0.4);
    const double hole = radius * random.uniform(0, 0.5);
    paint(image, random.angle(), 0.3 * radius * random.normal(), [&](double u, double v) {
      const double r = std::hypot(u, v);
      return std::min(height, 40 * noise) * std::clamp(std::min(radius - r, r - hole), 0.0, 1.0);
    });
  } else if (kind < 0.82) {
    add_cosmic_ray(image, height, 0.3, random);
  } else {
    return 3 * noise;
  }
  return height;
}

}  // namespace vqmorph
