#include "sim/observe.hpp"

#include <cmath>

#include "sim/render.hpp"

namespace vqmorph {
namespace {

/// Light from this far outside the stamp is blurred into it.
constexpr Index kMargin = 5;

/// Blurs along the rows, drops their margins and transposes, so two calls make the whole blur.
Image blur_and_turn(const Image& image, double fwhm) {
  const double sigma = fwhm / 2.354820045;
  std::vector<double> weights;
  double total = 0;
  for (Index offset = -kMargin; offset <= kMargin; ++offset) {
    weights.push_back(std::exp(-0.5 * std::pow(static_cast<double>(offset) / sigma, 2)));
    total += weights.back();
  }
  Image result(image.width - 2 * kMargin, image.height);
  for (Index row = 0; row < image.height; ++row) {
    for (Index column = 0; column < result.height; ++column) {
      double sum = 0;
      for (Index i = 0; i < std::ssize(weights); ++i) {
        sum += weights[i] * image.at(row, column + i);
      }
      result.pixels[column * result.width + row] = static_cast<float>(sum / total);
    }
  }
  return result;
}

}  // namespace

Conditions draw_conditions(Random& random) {
  return {random.uniform(2, 3), 1e5 * std::pow(4, random.uniform()), random.uniform(80, 160)};
}

Image observe(const Galaxy& galaxy, const Conditions& conditions, Random& random) {
  const Image sharp = render(galaxy, kSimulatedSide + 2 * kMargin);
  Image image = blur_and_turn(blur_and_turn(sharp, conditions.seeing), conditions.seeing);
  for (float& pixel : image.pixels) {
    const double expected = conditions.sky + conditions.counts * pixel;
    pixel = static_cast<float>(expected + std::sqrt(expected) * random.normal());
  }
  return image;
}

}  // namespace vqmorph
