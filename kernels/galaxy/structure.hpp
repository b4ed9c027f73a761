// docs/measurements.md defines what this measures.
#pragma once

#include "kernels/galaxy/deblend.hpp"
#include "kernels/galaxy/indices.hpp"
#include "kernels/galaxy/sersic_fit.hpp"
#include "kernels/galaxy/sky.hpp"

namespace vqmorph::galaxy {

/// No stage holds more of the image's planes than this at once. A list counts as two.
inline constexpr Index kMeasurePlanes = 17;

VQ_HOST_DEVICE inline Index scratch_bytes(const Measure& op) {
  const Index bins = 8 * (op.longest + op.widest) + 32;
  return kMeasurePlanes * plane_bytes_for(op) + 64 * bins + kSortBytes + (1 << 15) + fit_bytes();
}

VQ_HOST_DEVICE inline bool fits_inside(Plane image, const Ellipse& ellipse, double radius) {
  const double cosine = cos(ellipse.angle);
  const double sine = sin(ellipse.angle);
  return radius * hypot(cosine, ellipse.axis_ratio * sine) <
             fmin(ellipse.x + 0.5, image.width - 0.5 - ellipse.x) &&
         radius * hypot(sine, ellipse.axis_ratio * cosine) <
             fmin(ellipse.y + 0.5, image.height - 0.5 - ellipse.y);
}

/// One galaxy on a sky of zero, in units of its peak.
struct Isolated {
  Plane light;
  Plane replaced;  ///< 1 where a pixel was a neighbour's, or was missing.
  Pixel nucleus;
  double level = 0;  ///< These two in the image's units.
  double peak = 0;
  double noise = 0;
};

/// The stamps' sky is of no use here. It is set low on purpose, which would add to the flux and to
/// every radius.
VQ_STAGE Isolated isolate(auto team, Scratch& kept, BatchedImage given) {
  // A peak is another object only if it is this many times as bright as the saddle that joins it to
  // the galaxy. The stamps' own test is far looser, and would take out the knots that make a galaxy
  // clumpy.
  constexpr double kNeighbourRatio = 2.5;
  const Plane light = load_plane(team, kept, given.pixels, given.height, given.width);
  const Plane replaced = kept.like(team, light);
  fill(team, replaced, [=](int y, int x) { return is_finite(light(y, x)) ? 0.F : 1.F; });
  Scratch scratch = kept;
  const Sky sky = given.border_sky.sigma >= 0 ? given.border_sky : border_sky(team, scratch, light);
  using Real = decltype(team)::Real;
  const auto level = static_cast<Real>(given.sky_removed ? 0 : sky.level);
  fill(team, light, [=](int y, int x) {
    return kept_if(is_finite(light(y, x)), static_cast<float>(light(y, x) - level));
  });
  const Plane crowded = smoothed(team, scratch, light);
  const Pixel nucleus = centred_peak(crowded, find_nucleus(crowded), sky.sigma, kNeighbourRatio);
  const double peak = crowded(nucleus.y, nucleus.x);
  const double noise = fmax(sky.sigma / peak, 1e-4);
  if (peak > 0) {
    const Plane alone =
        without_neighbours(team, scratch, light, crowded, nucleus, noise * peak, kNeighbourRatio);
    fill(team, replaced,
         [=](int y, int x) { return replaced(y, x) + kept_if(alone(y, x) != light(y, x), 1.F); });
    fill(team, light,
         [=, by = static_cast<float>(peak)](int y, int x) { return alone(y, x) / by; });
  }
  return {light, replaced, nucleus, level, peak, noise};
}

/// What each pixel is worth to a fit. The neighbours are masked, with two pixels around them for
/// their wings.
VQ_STAGE Plane worth_of(auto team, Scratch& scratch, const Isolated& galaxy, const float* given) {
  const Plane worth = smoothed(team, scratch, galaxy.replaced);
  fill(team, worth, [=](int y, int x) { return worth(y, x) < 0.02F ? 1.F : 0.F; });
  if (given != nullptr) {
    team.each_pixel(worth.all(),
                    [=](int y, int x) { worth(y, x) *= given[Index{y} * worth.width + x]; });
  }
  return worth;
}

/// The galaxy `number` of the batch, in its image's own pixels. What cannot be measured may be
/// infinite or NaN.
VQ_STAGE Structure measure(auto team, Scratch scratch, const Measure& op, Index number) {
  const BatchedImage given = op.images.data[number];
  const Isolated galaxy = isolate(team, scratch, given);
  const Plane light = galaxy.light;
  const Pixel nucleus = galaxy.nucleus;
  Structure s;
  if (!(galaxy.peak > 0) || !is_finite(galaxy.peak)) {
    return s;
  }
  Scratch own = scratch;
  const Plane smooth = smoothed(team, own, light);
  const Segment seen =
      connected_component(team, own, smooth, nucleus, fmax(1.5 * galaxy.noise, 2e-3));
  const Ellipse outer = moments_of(team, light, seen, nucleus);
  const Ellipse at_nucleus(nucleus.x, nucleus.y);
  constexpr double kRing = 1.05;  // The outer edge of the ring that has a radius's brightness.
  const double first_radius =
      find_petrosian(team, own, light, at_nucleus,
                     0.4 * std::min(seen.bounds.height(), seen.bounds.width()), kRing)
          .radius;
  const Ellipse circle = centre_of_symmetry(team, own, smooth, at_nucleus, outer, first_radius);
  const Ellipse ellipse(circle.x, circle.y, outer.axis_ratio, outer.angle);
  s.axis_ratio = outer.axis_ratio;
  s.position_angle = outer.angle * 180 / std::numbers::pi;

  own = scratch;
  const auto [round, circular] = find_petrosian(team, own, light, circle, first_radius, kAperture);
  const double total = round.flux(kAperture * circular);
  s.concentration =
      5 * log10(round.radius_of(team, 0.8 * total) / round.radius_of(team, 0.2 * total));
  s.asymmetry = asymmetry(team, own, light, circle, circular);
  s.smoothness = smoothness(team, own, light, circle, circular);

  const auto [growth, petrosian] =
      find_petrosian(team, own, light, ellipse, circular / sqrt(ellipse.axis_ratio), 2);
  s.petrosian_radius = petrosian;
  const double flux = growth.flux(2 * petrosian);
  const double half_light = s.half_light_radius = growth.radius_of(team, flux / 2);
  s.flux = flux * galaxy.peak;
  const Plane blurred = boxcar(team, own, light, 0.4 * petrosian, 3);
  const double edge = curve_of_growth(team, own, blurred, ellipse, kRing * petrosian + 2,
                                      (2 - kRing) * petrosian - 2)
                          .brightness(petrosian);
  const Segment inside = connected_component(team, own, blurred, nucleus, edge);
  const Inequality shares = inequality(team, own, light, inside, nucleus);
  s.gini = shares.gini;
  s.m20 = shares.m20;
  s.faint = !(shares.mean > 2.5 * galaxy.noise);
  if (!is_finite(half_light + s.concentration + petrosian + ellipse.x + ellipse.y) || !(flux > 0)) {
    return s;
  }

  constexpr double kFittedRadii = 5;
  constexpr double kLeastSignal = 20;
  const Plane worth = worth_of(team, scratch, galaxy, given.worth);
  const Cells cells = gather_cells(team, scratch, light, worth, ellipse.x, ellipse.y,
                                   fmax(kFittedRadii * petrosian, 32.0), galaxy.noise);
  const bool settled = fit_profiles(
      team, scratch, {op.profiles.data, &op.images.data[number].psf, op.bulge_disc ? 2 : 1}, cells,
      {ellipse, fmax(half_light, 0.5), bounded(pow(s.concentration / 2.6, 3.0), 0.7, 4.0), flux,
       galaxy.noise},
      s);
  s.sersic_flux *= galaxy.peak;
  s.sersic_flux_error *= galaxy.peak;
  s.sky = galaxy.level + s.sky * galaxy.peak;
  s.reliable = settled && s.signal_to_noise > kLeastSignal && half_light > 1.5 &&
               petrosian < growth.reach() && fits_inside(light, ellipse, petrosian);
  return s;
}

}  // namespace vqmorph::galaxy
