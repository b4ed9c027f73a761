#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "prep/sky.hpp"
#include "sim/observe.hpp"
#include "sim/render.hpp"

namespace vqmorph {
namespace {

/// The sum of light x weight(dx, dy), with offsets from the centre.
double weighted(const Image& image, auto weight) {
  const double middle = static_cast<double>(image.width - 1) / 2;
  double sum = 0;
  for (Index y = 0; y < image.height; ++y) {
    for (Index x = 0; x < image.width; ++x) {
      sum +=
          image.at(y, x) * weight(static_cast<double>(x) - middle, static_cast<double>(y) - middle);
    }
  }
  return sum;
}

TEST(Render, HalfOfASersicProfilesLightIsInsideItsRadius) {
  for (const double index : {0.5, 1., 2.5, 4.}) {
    Galaxy galaxy;
    galaxy.bulge = {.flux = 3, .radius = 14, .index = index, .axis_ratio = 0.5};
    const double inside = weighted(
        render(galaxy, 80), [](double x, double y) { return std::hypot(x, y / 0.5) < 14 ? 1 : 0; });
    EXPECT_NEAR(inside, 1.5, 0.03) << "index " << index;
  }
}

TEST(Render, ArmsMoveLightRoundTheDiscWithoutAddingAny) {
  Galaxy galaxy;
  galaxy.disc = {.flux = 1, .radius = 8};
  galaxy.arms = {.count = 2, .strength = 0.8, .winding = 0, .inner_radius = 0.5};
  const Image image = render(galaxy, 120);
  EXPECT_NEAR(weighted(image, [](double, double) { return 1; }), 1, 0.01);
  EXPECT_NEAR(weighted(image, [](double x, double y) { return std::cos(2 * std::atan2(y, x)); }),
              0.4, 0.02);
}

TEST(Observe, AddsTheSeeingTheSkyAndPhotonNoise) {
  Galaxy point;
  point.bulge = {.flux = 1, .radius = 0.2, .index = 0.5, .x = 0.5, .y = 0.5};
  Random random(1);
  const Image image = observe(point, {.seeing = 3, .counts = 1e7, .sky = 100}, random);
  const Sky sky = measure_sky(image);
  EXPECT_NEAR(sky.level, 100, 1);
  EXPECT_NEAR(sky.sigma, 10, 0.6);
  const double sigma = 3 / 2.3548;
  EXPECT_NEAR(image.at(32, 32) * 2 * std::numbers::pi * sigma * sigma / 1e7, 1, 0.02);
}

TEST(DrawGalaxy, GivesEveryTypeItsOwnFeatures) {
  Random random(2);
  std::map<std::string_view, int> counts;
  int barred = 0;
  int accompanied = 0;
  for (int i = 0; i < 1000; ++i) {
    const Galaxy galaxy = draw_galaxy(random);
    ++counts[galaxy.type];
    barred += static_cast<int>(galaxy.bar.flux > 0);
    accompanied += static_cast<int>(!galaxy.companions.empty());
    ASSERT_EQ(galaxy.arms.count > 0, galaxy.ttype >= 1 && galaxy.ttype <= 9);
    ASSERT_EQ(galaxy.disc.flux > 0, galaxy.type != "E");
    ASSERT_EQ(galaxy.bulge.flux > 0, galaxy.type != "Irr");
  }
  EXPECT_EQ(counts.size(), 5U);
  EXPECT_NEAR(barred, 220, 50);
  EXPECT_NEAR(accompanied, 250, 50);
}

}  // namespace
}  // namespace vqmorph
