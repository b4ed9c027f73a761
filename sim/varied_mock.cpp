#include <algorithm>
#include <cmath>

#include "sim/mock.hpp"
#include "sim/processing.hpp"
#include "sim/ramp.hpp"
#include "sim/render.hpp"
#include "sim/stars.hpp"
#include "sim/variety.hpp"

namespace vqmorph {
namespace {

constexpr Index kMaxSide = 120;

/// The PSF's shape and the sky, with a core of this width.
Conditions draw_conditions(double seeing, Random& random) {
  return {.seeing = seeing,
          .sky = random.log_uniform(100, 10000),
          .wings = random.chance(0.15) ? 0 : random.uniform(0.03, 0.5),
          .correlation = random.chance(0.4) ? random.uniform(0.3, 0.9) : 0,
          .wing_width = random.uniform(1.8, 3.2),
          .halo = random.chance(0.3) ? random.uniform(0.01, 0.1) : 0};
}

Scene draw_varied_scene(Random& random, double radius, Index side) {
  Scene scene = draw_scene(random, radius, side);
  // About three in five are late, as in a sample that is limited by flux.
  while (scene.galaxy.ttype <= 0 && random.chance(0.15)) {
    scene = draw_scene(random, radius, side);
  }
  vary(scene.galaxy, random);
  if (random.chance(0.12)) {
    scene.field.clear();
  }
  return scene;
}

/// A galaxy's size, seeing and depth. A small one is one to three times as wide as the seeing.
Mock draw_mock(bool small, Index& side, Random& random) {
  double seeing = random.chance(0.15) ? random.log_uniform(3, 8) : random.log_uniform(0.8, 3);
  double radius = random.uniform(6, 19);
  double radii = random.chance(0.45) ? random.uniform(1.4, 3.5) : random.log_uniform(3.5, 7);
  if (small) {
    seeing = random.log_uniform(1.4, 5.5);
    radius = seeing *
             (random.chance(0.1) ? random.log_uniform(0.25, 0.7) : random.log_uniform(0.7, 3.3));
    radii = random.log_uniform(2.5, 12);
  }
  side = std::clamp<Index>(std::llround(2 * radii * std::max(radius, seeing)), 32, kMaxSide);
  Mock mock{draw_varied_scene(random, radius, side), draw_conditions(seeing, random), {}};
  // Of the inner half, in the noise of a pixel.
  const double brightness =
      random.chance(0.1) ? random.log_uniform(0.7, 4) : random.log_uniform(4, small ? 170 : 100);
  // Dwarfs have a low surface brightness.
  const double dimming = mock.scene.galaxy.ttype >= 8 ? random.uniform(0.3, 1) : 1;
  mock.conditions.counts = 2 * dimming * brightness * std::sqrt(mock.conditions.sky) * mock.area();
  return mock;
}

double peak_of(const Mock& mock) {
  const Sersic& body = mock.scene.galaxy.body();
  const double middle = static_cast<double>(mock.image.width - 1) / 2;
  return std::max(bilinear(mock.image, middle + body.y, middle + body.x) - mock.conditions.sky,
                  std::sqrt(mock.conditions.sky));
}

/// These two give the peak of what is at the centre.
double observe_galaxy(Mock& mock, Index side, Random& random) {
  const double radius = mock.scene.galaxy.body().radius;
  const double fwhm = mock.conditions.fwhm();
  Image light = render(mock.scene, side);
  if (random.chance(0.15) && !mock.scene.partner) {
    cut_off(light, radius * random.uniform(1.8, 4.5));
  }
  mock.image = observe(light, mock.conditions, random);
  const double peak = peak_of(mock);
  if (random.chance(0.14)) {
    const double away = std::max(radius * random.log_uniform(1.5, 7), 3.5 * fwhm);
    const double times = random.log_uniform(0.7, std::min(3 * away * away / fwhm / fwhm, 200.));
    add_star(mock.image, times * peak, fwhm, away, random);
    const double glare = 1.6 * fwhm * std::pow(times, 0.2);
    mock.spoilt = log_ramp(times, 5, 15) * ramp((away - glare) / radius, 3, 1.8);
  }
  return peak;
}

double observe_impostor(Mock& mock, Index side, Random& random) {
  Conditions& conditions = mock.conditions;
  const double noise = std::sqrt(conditions.sky);
  Scene field{{}, {}, 0, mock.scene.field};
  std::erase_if(field.field, [&](const Sersic& s) { return std::hypot(s.x, s.y) < 12; });
  const bool star = random.chance(0.15);
  conditions.seeing = random.chance(0.6) ? random.uniform(2.2, 6) : conditions.seeing;
  if (star) {
    const double area = conditions.seeing * conditions.seeing;
    field.field.push_back({noise * area * random.log_uniform(8, 3000) / conditions.counts, 0.05,
                           0.5, 1, 0, mock.scene.galaxy.body().x, mock.scene.galaxy.body().y});
  }
  mock.image = observe(render(field, side), conditions, random);
  return star ? peak_of(mock)
              : add_impostor(mock.image, std::hypot(conditions.fwhm(), 0.68), noise, random);
}

/// Cuts rows and columns from one corner, which moves the galaxy off the centre.
void move_off_centre(Mock& mock, Random& random) {
  const Index side = mock.image.width;
  const auto cut = static_cast<Index>(static_cast<double>(side) * random.uniform(0.08, 0.4));
  const Index down = random.below(cut + 1);
  mock.image = crop(std::move(mock.image), down, 0, side - cut, side - cut);
  const double offset = std::hypot(cut, cut - 2 * down) / 2;
  mock.spoilt = std::max(mock.spoilt, ramp(offset / static_cast<double>(side - cut), 0.145, 0.17) *
                                          ramp(offset / mock.scene.galaxy.body().radius, 0.4, 0.8));
}

/// Burnt out, or so stretched that the sky is grey and a small galaxy's profile is lost.
double spoilt_by(const Tones& tones, const Mock& mock, double noise) {
  const double burnt = mock.brightness() / tones.white * (tones.white < 19 * noise ? 2 : 1);
  return std::max(log_ramp(burnt, 1, 2.2), ramp(tones.sky, 45, 65) * (tones.linear ? 0 : 1) *
                                               log_ramp(mock.quality().resolution, 6, 3.5));
}

}  // namespace

Mock varied_mock(Random& random) {
  const bool picture = random.chance(0.45);
  Index side = 0;
  Mock mock = draw_mock(random.chance(picture ? 0.35 : 0.68), side, random);
  mock.impostor = random.chance(0.125);
  const bool noiseless = !picture && random.chance(0.05);
  mock.conditions.noise = noiseless ? random.log_uniform(1e-3, 0.1) : 1;
  const Levels levels{
      mock.conditions.sky, std::sqrt(mock.conditions.sky) * mock.conditions.noise,
      mock.impostor ? observe_impostor(mock, side, random) : observe_galaxy(mock, side, random)};
  spoil(mock.image, levels, random);
  if (random.chance(0.06)) {
    move_off_centre(mock, random);
  }
  if (picture) {
    // A star is seldom what a picture was stretched for.
    Levels shown = levels;
    shown.peak *= mock.impostor && random.chance(0.7) ? random.log_uniform(0.004, 0.2) : 1;
    mock.spoilt = std::max(mock.spoilt,
                           spoilt_by(make_picture(mock.image, shown, random), mock, levels.noise));
  } else if (random.chance(0.05)) {
    const double threshold = levels.noise * random.uniform(0, 4);
    clip_sky(mock.image, levels.sky, threshold);
    mock.spoilt = std::max(mock.spoilt, log_ramp(threshold / mock.brightness(), 0.035, 0.11));
  }
  const double room = 22 / std::max(mock.scene.galaxy.body().radius, mock.conditions.seeing);
  const double zoom = room > 1.3 && random.chance(picture ? 0.3 : 0.18)
                          ? random.uniform(1.3, std::min(room, 4.))
                          : 1;
  if (zoom > 1) {
    mock.image = enlarged(mock.image, zoom, kMaxSide, picture || random.chance(0.4));
  }
  // What is said of an image is not always right: a picture may be saved as floats.
  mock.said_stretched = picture != random.chance(0.03);
  if (random.chance(picture ? 0.15 : 0.55)) {
    mock.said_seeing = zoom * mock.conditions.fwhm() * std::exp(0.06 * random.normal());
  }
  return mock;
}

}  // namespace vqmorph
