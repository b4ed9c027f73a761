#include "sim/mock.hpp"

#include <cmath>
#include <numbers>

namespace vqmorph {

double Mock::area() const {
  const double radius = scene.galaxy.body().radius;
  const double blur = conditions.fwhm() / 2;
  return std::numbers::pi * std::hypot(radius, blur) *
         std::hypot(radius * scene.galaxy.axis_ratio(), blur);
}

Quality Mock::quality() const {
  return {scene.galaxy.body().radius / conditions.fwhm(),
          conditions.counts / 2 / std::sqrt(conditions.sky * area()) / conditions.noise};
}

Mock bright_mock(Random& random) {
  Mock mock{
      draw_scene(random, random.uniform(7, 11), kSimulatedSide),
      {random.uniform(1.5, 2.3), random.log_uniform(1.5e5, 6e5), random.uniform(80, 160), 0.1},
      {}};
  mock.image = observe(render(mock.scene, kSimulatedSide), mock.conditions, random);
  return mock;
}

}  // namespace vqmorph
