#include "measure/structure.hpp"

#include <numbers>

#include "measure/indices.hpp"
#include "measure/sersic.hpp"
#include "prep/filters.hpp"
#include "prep/neighbours.hpp"
#include "prep/nucleus.hpp"

namespace vqmorph {
namespace {

/// A peak is another object only if it is this many times as bright as the saddle that joins it to
/// the galaxy. The recipe's own test is far looser, and would take out the knots that make a galaxy
/// clumpy.
constexpr double kNeighbourRatio = 2.5;

/// One galaxy on a sky of zero, in units of its peak.
struct Isolated {
  Image light;
  Image smooth;
  Index nucleus = 0;
  double peak = 0;
  double noise = 0;
};

/// The contrast recipe's sky is of no use here. It is set low on purpose, which would add to the
/// flux and to every radius.
Isolated isolate(const Image& image, const MeasureOptions& options) {
  Sky sky = options.sky ? *options.sky : measure_sky(image);
  sky.level = options.sky_removed ? 0 : sky.level;
  Isolated galaxy{image, {}};
  for (float& pixel : galaxy.light.pixels) {
    pixel = std::isfinite(pixel) ? static_cast<float>(pixel - sky.level) : 0;
  }
  const Image crowded = smoothed(galaxy.light);
  const Nucleus nucleus = find_nucleus(crowded);
  galaxy.nucleus = nucleus.y * image.width + nucleus.x;
  galaxy.peak = crowded.pixels[galaxy.nucleus];
  if (galaxy.peak > 0) {
    galaxy.noise = std::max(sky.sigma / galaxy.peak, 1e-4);
    remove_neighbours(galaxy.light, crowded, galaxy.nucleus, galaxy.noise * galaxy.peak,
                      kNeighbourRatio);
    for (float& pixel : galaxy.light.pixels) {
      pixel = static_cast<float>(pixel / galaxy.peak);
    }
    galaxy.smooth = smoothed(galaxy.light);
  }
  return galaxy;
}

bool fits_inside(const Image& image, const Ellipse& ellipse, double radius) {
  const double cosine = std::cos(ellipse.angle);
  const double sine = std::sin(ellipse.angle);
  return radius * std::hypot(cosine, ellipse.axis_ratio * sine) <
             std::min(ellipse.x + 0.5, static_cast<double>(image.width) - 0.5 - ellipse.x) &&
         radius * std::hypot(sine, ellipse.axis_ratio * cosine) <
             std::min(ellipse.y + 0.5, static_cast<double>(image.height) - 0.5 - ellipse.y);
}

}  // namespace

Structure measure_structure(const Image& image, const MeasureOptions& options) {
  const auto [light, smooth, nucleus, peak, noise] = isolate(image, options);
  Structure s;
  if (!(peak > 0) || !std::isfinite(peak)) {
    return s;
  }
  const Ellipse outer =
      moments_of(light, connected_component(smooth, nucleus, std::max(1.5 * noise, 2e-3)));
  const auto [row, column] = std::div(nucleus, light.width);
  const Ellipse at_nucleus(static_cast<double>(column), static_cast<double>(row));
  const Ellipse circle = centre_of_symmetry(smooth, at_nucleus, outer,
                                            CurveOfGrowth(light, at_nucleus).petrosian_radius());
  const Ellipse ellipse(circle.x, circle.y, outer.axis_ratio, outer.angle);
  s.axis_ratio = outer.axis_ratio;
  s.position_angle = outer.angle * 180 / std::numbers::pi;

  const CurveOfGrowth round(light, circle);
  const double circular = round.petrosian_radius();
  const double total = round.flux(1.5 * circular);
  s.concentration = 5 * std::log10(round.radius_of(0.8 * total) / round.radius_of(0.2 * total));
  s.asymmetry = asymmetry(light, circle, circular);
  s.smoothness = smoothness(light, circle, circular);

  const CurveOfGrowth growth(light, ellipse);
  const double petrosian = growth.petrosian_radius();
  const double flux = growth.flux(2 * petrosian);
  const double half_light = growth.radius_of(flux / 2);
  const Image blurred_light = blurred(light, 0.2 * petrosian);
  const std::vector<Index> pixels = connected_component(
      blurred_light, nucleus, CurveOfGrowth(blurred_light, ellipse).brightness(petrosian));
  s.gini = gini(light, pixels);
  s.m20 = m20(light, pixels);
  s.petrosian_radius = petrosian * options.scale;
  s.half_light_radius = half_light * options.scale;
  s.flux = flux * peak * options.scale * options.scale;
  if (std::isfinite(half_light + s.concentration)) {
    const double index = std::clamp(std::pow(s.concentration / 2.6, 3), 0.5, 4.0);
    s.sersic_index = fit_sersic_index(
        light, {ellipse, std::max(half_light, 0.5), index, std::max(2 * petrosian, 8.0), noise,
                options.seeing / options.scale});
  }

  double mean = 0;
  for (const Index pixel : pixels) {
    mean += light.pixels[pixel] / static_cast<double>(pixels.size());
  }
  s.reliable = mean > 2.5 * noise && half_light > 1.5 && petrosian < growth.reach() &&
               fits_inside(light, ellipse, petrosian);
  for (const Quantity& quantity : kQuantities) {
    if (!std::isfinite(s.*quantity.value)) {
      s.*quantity.value = NAN;
      s.reliable = false;
    }
  }
  return s;
}

}  // namespace vqmorph
