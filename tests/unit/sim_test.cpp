#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "prep/sky.hpp"
#include "sim/lesson.hpp"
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

double total(const Image& image) {
  return weighted(image, [](double, double) { return 1; });
}

Galaxy plain_disc(double cosine = 1) {
  Galaxy galaxy;
  galaxy.disc = {{.flux = 1, .radius = 12, .axis_ratio = cosine}};
  return galaxy;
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

TEST(Render, ADiscKeepsItsLightAtAnyInclinationAndSizeAndIsAsThickAsItsScaleHeight) {
  for (const double cosine : {1.0, 0.4, 0.02}) {
    for (const double radius : {2.0, 12.0}) {
      Galaxy galaxy = plain_disc(cosine);
      galaxy.disc.radius = radius;
      galaxy.disc.thickness = 0.2;
      galaxy.disc.angle = 0.7;
      EXPECT_NEAR(total(render(galaxy, 120)), 1, 0.02) << cosine << " " << radius;
    }
  }
  Galaxy edge_on = plain_disc(0.02);
  edge_on.disc.thickness = 0.25;
  // Of an exponential's light, the mean height is its scale. Young stars, 40% of it, lie lower.
  EXPECT_NEAR(weighted(render(edge_on, 121), [](double, double y) { return std::abs(y); }),
              0.25 * 12 * (0.6 + 0.4 * 0.6), 0.1);
}

TEST(Render, ABarLiesAlongItsPhaseARingAtItsRadiusAndDustTakesLight) {
  const Image plain = render(plain_disc(), 121);
  Galaxy barred = plain_disc();
  barred.disc.bar = {.strength = 2, .length = 0.8, .phase = std::numbers::pi / 2};
  const Image bar = render(barred, 121);
  EXPECT_GT(bar.at(67, 60), 2.5 * plain.at(67, 60));
  EXPECT_NEAR(bar.at(60, 68) / plain.at(60, 68), 1, 0.1);

  Galaxy ringed = plain_disc();
  ringed.disc.rings = {{.strength = 1, .radius = 1.5}};
  const Image ring = render(ringed, 121);
  EXPECT_NEAR(ring.at(60, 78) / plain.at(60, 78), 2, 0.05);
  EXPECT_NEAR(ring.at(60, 66) / plain.at(60, 66), 1, 0.02);

  Galaxy dusty = plain_disc(0.1);
  dusty.disc.dust = 1;
  EXPECT_LT(total(render(dusty, 121)), 0.7);
}

TEST(Render, AnArmWindsAsItsPitchSays) {
  Galaxy galaxy = plain_disc();
  galaxy.disc.arms = {{.strength = 2, .phase = 0.3, .inner_radius = 0.5, .winding = 2}};
  const Image plain = render(plain_disc(), 121);
  const Image image = render(galaxy, 121);
  for (const double radius : {0.8, 1.2, 2.0}) {
    const auto excess = [&](double offset) {
      const double azimuth = 0.3 + 2 * std::log(radius / 0.5) + offset;
      const double y = 60 + 12 * radius * std::sin(azimuth);
      const double x = 60 + 12 * radius * std::cos(azimuth);
      return bilinear(image, y, x) / bilinear(plain, y, x);
    };
    EXPECT_GT(excess(0), 2) << radius;
    EXPECT_LT(excess(std::numbers::pi), 1.05) << radius;
  }
}

TEST(Observe, AddsTheSeeingTheSkyAndPhotonNoise) {
  Image point(64, 64);
  point.at(32, 32) = 1;
  Random random(1);
  const Image image = observe(point, {.seeing = 3, .counts = 1e7, .sky = 100}, random);
  const Sky sky = measure_sky(image);
  EXPECT_NEAR(sky.level, 100, 1);
  EXPECT_NEAR(sky.sigma, 10, 0.6);
  const double sigma = 3 / 2.3548;
  EXPECT_NEAR(image.at(32, 32) * 2 * std::numbers::pi * sigma * sigma / 1e7, 1, 0.02);
}

TEST(Observe, KnowsTheWidthOfAStarWithWings) {
  Image point(101, 101);
  point.at(50, 50) = 1;
  Random random(1);
  const Conditions conditions{
      .seeing = 10, .counts = 1, .wings = 0.5, .wing_width = 1.8, .halo = 0.05, .noise = 0};
  const Image star = observe(point, conditions, random);
  EXPECT_NEAR(bilinear(star, 50, 50 + conditions.fwhm() / 2) / star.at(50, 50), 0.5, 0.005);
}

TEST(DrawGalaxy, GivesEveryTypeItsOwnFeatures) {
  Random random(2);
  std::map<std::string_view, int> counts;
  for (int i = 0; i < 1000; ++i) {
    const Galaxy galaxy = draw_galaxy(random, 10);
    ++counts[galaxy.type];
    ASSERT_EQ(galaxy.disc.main_arms > 0, galaxy.ttype >= 0 && galaxy.ttype <= 9);
    ASSERT_EQ(galaxy.disc.knots > 0, galaxy.ttype > 0);
    ASSERT_EQ(galaxy.disc.flux > 0, galaxy.type != "E");
    ASSERT_EQ(galaxy.bulge.flux > 0, galaxy.type != "Irr");
  }
  EXPECT_EQ(counts.size(), 5U);
}

TEST(VariedMocks, AreFiniteAndShowEveryTraitSometimes) {
  std::array<int, kTraitCount> shown{};
  for (int i = 0; i < 400; ++i) {
    Random random(i);
    const Mock mock = varied_mock(random);
    ASSERT_TRUE(std::ranges::all_of(mock.image.pixels, [](float x) { return std::isfinite(x); }))
        << i;
    for (std::size_t trait = 0; const float value : true_traits(mock).values) {
      ASSERT_TRUE(value >= 0 && value <= 1) << i << " " << trait;
      shown.at(trait++) += value > 0.5 ? 1 : 0;
    }
  }
  EXPECT_GE(std::ranges::min(shown), 5);
}

TEST(TrueTraits, CountOnlyWhatCanBeSeenButAGalaxyIsLateHoweverPoorItsImage) {
  using enum Trait;
  Mock mock{{plain_disc()}, {.seeing = 2, .counts = 1e6, .sky = 100}, {}};
  Galaxy& galaxy = mock.scene.galaxy;
  galaxy.ttype = 5;
  galaxy.disc.bar = {.strength = 2, .length = 0.8};
  galaxy.disc.arms.assign(2, {.strength = 1});
  const auto some = [&] {
    const Traits traits = true_traits(mock);
    return std::array{traits[kLate], traits[kBar], traits[kSpiral], traits[kEdgeOn],
                      traits[kUnclear]};
  };
  EXPECT_EQ(some(), (std::array{1.F, 1.F, 1.F, 0.F, 0.F}));
  galaxy.disc.axis_ratio = 0.15;
  EXPECT_EQ(some()[1] + some()[2], 0);
  EXPECT_EQ(some()[3], 1);
  galaxy.disc.axis_ratio = 1;
  EXPECT_GT(true_traits(mock)[kFeatured], 0.95);
  mock.conditions.seeing = 45;
  EXPECT_EQ(some(), (std::array{1.F, 0.F, 0.F, 0.F, 1.F}));
  EXPECT_LT(true_traits(mock)[kFeatured], 0.05);
  EXPECT_EQ(presence(mock)[kSpiral], 1);
  EXPECT_TRUE(std::isnan(presence(mock)[kBar]));
  galaxy.disc.bar.length = 1.1;
  EXPECT_EQ(presence(mock)[kBar], 1);
}

}  // namespace
}  // namespace vqmorph
