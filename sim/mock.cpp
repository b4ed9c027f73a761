#include "sim/mock.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "sim/artefacts.hpp"
#include "sim/render.hpp"

namespace vqmorph {
namespace {

/// The pixels over which half of the galaxy's light is spread.
double area_of(const Mock& mock) {
  const double radius = mock.scene.galaxy.body().radius;
  const double blur = mock.conditions.seeing / 2;
  return std::numbers::pi * std::hypot(radius, blur) *
         std::hypot(radius * mock.scene.galaxy.axis_ratio(), blur);
}

/// Near the galaxy's centre, above the sky.
double peak_of(const Mock& mock) {
  const Sersic& body = mock.scene.galaxy.body();
  const double middle = static_cast<double>(mock.image.width - 1) / 2;
  return std::max(bilinear(mock.image, middle + body.y, middle + body.x) - mock.conditions.sky,
                  std::sqrt(mock.conditions.sky));
}

}  // namespace

double Mock::resolution() const { return scene.galaxy.body().radius / conditions.seeing; }

double Mock::signal_to_noise() const {
  return conditions.counts / 2 / std::sqrt(conditions.sky * area_of(*this));
}

Mock bright_mock(Random& random) {
  Mock mock{
      draw_scene(random, random.uniform(7, 11), kSimulatedSide),
      {random.uniform(1.5, 2.3), random.log_uniform(1.5e5, 6e5), random.uniform(80, 160), 0.1},
      {}};
  mock.image = observe(render(mock.scene, kSimulatedSide), mock.conditions, random);
  return mock;
}

Mock varied_mock(Random& random) {
  const bool small = random.chance(0.2);
  const double radius = small ? random.log_uniform(1.2, 6) : random.uniform(6, 19);
  const double radii = random.chance(0.45) ? random.uniform(1.4, 3.5) : random.log_uniform(3.5, 7);
  const Index side = std::clamp<Index>(std::llround(2 * radii * radius), 32, 120);
  Mock mock{draw_scene(random, radius, side), {}, {}, random.chance(1. / 12)};
  Conditions& conditions = mock.conditions;
  conditions.seeing =
      random.chance(0.2) ? random.log_uniform(3, small ? 4 : 10) : random.log_uniform(0.8, 3);
  conditions.sky = random.log_uniform(100, 10000);
  conditions.wings = random.uniform(0.03, 0.3);
  conditions.correlation = random.chance(0.5) ? random.uniform(0.3, 0.8) : 0;
  const double noise = std::sqrt(conditions.sky);
  const double brightness =
      random.chance(0.1) ? random.log_uniform(0.4, 4) : random.log_uniform(4, 100);
  // Dwarfs have a low surface brightness.
  const double dimming = mock.scene.galaxy.ttype >= 8 ? random.uniform(0.25, 1) : 1;
  conditions.counts = 2 * dimming * brightness * noise * area_of(mock);

  Levels levels{conditions.sky, noise};
  if (mock.impostor) {
    Scene field{{}, {}, 0, mock.scene.field};
    std::erase_if(field.field, [&](const Sersic& s) { return std::hypot(s.x, s.y) < 12; });
    mock.image = observe(render(field, side), conditions, random);
    levels.peak = add_impostor(mock.image, random.log_uniform(1.2, 5), noise, random);
  } else {
    mock.image = observe(render(mock.scene, side), conditions, random);
    levels.peak = peak_of(mock);
  }
  spoil(mock.image, levels, random);
  if (random.chance(0.6)) {
    make_picture(mock.image, levels, random);
  }
  return mock;
}

}  // namespace vqmorph
