#include "sim/scene.hpp"

#include <algorithm>
#include <cmath>

#include "sim/render.hpp"

namespace vqmorph {
namespace {

Tides draw_tides(Random& random) {
  const bool distorted = random.chance(0.75);
  return {distorted ? random.uniform(0.08, 0.35) : 0,
          !distorted || random.chance(0.7) ? random.log_uniform(0.05, 0.4) : 0, random.bits()};
}

void add_partner(Scene& scene, Random& random) {
  const Sersic& body = scene.galaxy.body();
  scene.partner_flux = random.log_uniform(0.1, 1.6);
  const double radius =
      body.radius * std::pow(scene.partner_flux, 0.35) * std::exp(0.3 * random.normal());
  const double distance = random.log_uniform(0.8, 7) * (radius + body.radius) / 2;
  const double direction = random.angle();
  scene.partner = draw_galaxy(random, radius, body.x + distance * std::cos(direction),
                              body.y + distance * std::sin(direction));
  if (scene.separation() < 4 && random.chance(0.45)) {
    scene.galaxy.tides = draw_tides(random);
    scene.partner->tides = draw_tides(random);
  }
}

/// Most are faint. A few stars outshine the galaxy, and some lie on it.
void add_field(Scene& scene, Index side, Random& random) {
  const double radius = scene.galaxy.body().radius;
  const double half = static_cast<double>(side) / 2;
  const auto count = static_cast<Index>(random.uniform(0, 2) * (2 + 1.5 * half / radius));
  for (Index i = 0; i < count; ++i) {
    const bool star = random.chance(0.45);
    const double x = random.uniform(-half, half);
    const double y = random.uniform(-half, half);
    const double away = std::hypot(x, y) / radius;
    const double brightest = (star ? 0.1 : 0.03) * std::max(away * away, 0.3);
    const double flux = std::min(
        0.0015 / std::pow(random.uniform(1e-3, 1), star ? 1.5 : 1.1) * std::max(8 / radius, 1.0),
        brightest);
    const double size = radius * std::pow(flux, 0.35) * random.uniform(0.4, 1.3);
    scene.field.push_back(star ? Sersic{flux, kStarRadius, 0.5, 1, 0, x, y}
                               : Sersic{flux, std::max(size, 0.5), random.uniform(0.7, 1.7),
                                        random.uniform(0.3, 1), random.angle(), x, y});
  }
}

}  // namespace

double Scene::separation() const {
  if (!partner) {
    return INFINITY;
  }
  const Sersic& own = galaxy.body();
  const Sersic& other = partner->body();
  return 2 * std::hypot(own.x - other.x, own.y - other.y) / (own.radius + other.radius);
}

Scene draw_scene(Random& random, double radius, Index side) {
  const double off_centre = 0.4 + (random.chance(0.15) ? 0.25 * radius : 0);
  const double x = off_centre * random.normal();
  Scene scene{draw_galaxy(random, radius, x, off_centre * random.normal())};
  if (random.chance(0.14)) {
    add_partner(scene, random);
  } else if (random.chance(0.11)) {
    scene.galaxy.tides = draw_tides(random);
  }
  add_field(scene, side, random);
  return scene;
}

Image render(const Scene& scene, Index side) {
  Image image = render(scene.galaxy, side);
  if (scene.partner) {
    std::ranges::transform(image.pixels, render(*scene.partner, side).pixels, image.pixels.begin(),
                           [&](float own, float other) {
                             return own + static_cast<float>(scene.partner_flux) * other;
                           });
  }
  for (const Sersic& object : scene.field) {
    add_sersic(image, object);
  }
  return image;
}

}  // namespace vqmorph
