#include "sim/render.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "sim/disc.hpp"
#include "sim/tides.hpp"

namespace vqmorph {

double sersic_b(double index) { return 2 * index - 1. / 3 + 4 / (405 * index); }

double sersic_centre(const Sersic& shape) {
  return shape.flux * std::pow(sersic_b(shape.index), 2 * shape.index) /
         (std::numbers::pi * shape.radius * shape.radius * shape.axis_ratio *
          std::tgamma(2 * shape.index + 1));
}

float bilinear(const Image& image, double y, double x) {
  y = std::clamp(y, 0.0, static_cast<double>(image.height) - 1.001);
  x = std::clamp(x, 0.0, static_cast<double>(image.width) - 1.001);
  const auto top = static_cast<Index>(y);
  const auto left = static_cast<Index>(x);
  const auto along = [&](Index row) {
    const float first = image.at(row, left);
    return first + (x - static_cast<double>(left)) * (image.at(row, left + 1) - first);
  };
  const double upper = along(top);
  return static_cast<float>(upper + (y - static_cast<double>(top)) * (along(top + 1) - upper));
}

void add_sersic(Image& image, const Sersic& shape) {
  if (shape.flux <= 0) {
    return;
  }
  const auto b = static_cast<float>(sersic_b(shape.index));
  const auto power = static_cast<float>(0.5 / shape.index);
  const auto cosine = static_cast<float>(std::cos(shape.angle) / shape.radius);
  const auto sine = static_cast<float>(std::sin(shape.angle) / shape.radius);
  const auto ratio = static_cast<float>(shape.axis_ratio);
  const auto at = [&](float dx, float dy) {
    const float along = dx * cosine + dy * sine;
    const float across = (dy * cosine - dx * sine) / ratio;
    return std::exp(-std::min(b * std::pow(along * along + across * across, power), 50.F));
  };
  // A cusp's light over a pixel is far from its value at the pixel's centre.
  const auto over_pixel = [&](float dx, float dy) {
    const float distance = std::max(std::abs(dx), std::abs(dy));
    const int samples = distance < 1.5F ? 9 : 1 + 2 * int{distance < 3};
    const float step = 1 / static_cast<float>(samples);
    float sum = 0;
    for (int i = 0; i < samples; ++i) {
      for (int j = 0; j < samples; ++j) {
        sum += at(dx + (static_cast<float>(i) + 0.5F) * step - 0.5F,
                  dy + (static_cast<float>(j) + 0.5F) * step - 0.5F);
      }
    }
    return sum * step * step;
  };
  // There it is a ten-thousandth of its brightness at the half-light radius.
  const double reach = shape.radius * std::pow(1 + 9.2 / b, shape.index) + 1;
  const double middle = static_cast<double>(image.width - 1) / 2;
  const auto bound = [&](double place) {
    return static_cast<Index>(
        std::clamp(middle + place + 1, 0.0, static_cast<double>(image.width)));
  };
  const auto centre = static_cast<float>(sersic_centre(shape));
  for (Index y = bound(shape.y - reach); y < bound(shape.y + reach); ++y) {
    for (Index x = bound(shape.x - reach); x < bound(shape.x + reach); ++x) {
      image.at(y, x) +=
          centre * over_pixel(static_cast<float>(static_cast<double>(x) - middle - shape.x),
                              static_cast<float>(static_cast<double>(y) - middle - shape.y));
    }
  }
}

Image render(const Galaxy& galaxy, Index side) {
  Image image(side, side);
  add_sersic(image, galaxy.bulge);
  if (galaxy.disc.flux > 0) {
    add_disc(image, galaxy.disc);
  }
  add_sersic(image, galaxy.envelope);
  for (const Sersic& clump : galaxy.clumps) {
    add_sersic(image, clump);
  }
  apply_tides(image, galaxy.tides, galaxy.body());
  return image;
}

}  // namespace vqmorph
