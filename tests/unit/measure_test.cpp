#include <gtest/gtest.h>

#include <numbers>
#include <numeric>

#include "kernels/cpu/team.hpp"
#include "kernels/galaxy/indices.hpp"
#include "measure/structure.hpp"
#include "prep/filters.hpp"
#include "sim/observe.hpp"
#include "sim/render.hpp"

namespace vqmorph::test {
namespace {

Galaxy one_profile(const Sersic& shape) {
  Galaxy galaxy;
  galaxy.bulge = shape;
  return galaxy;
}

Image observed(const Galaxy& galaxy, double counts = 4e5) {
  Random random(3);
  return observe(render(galaxy, 64), {2.2, counts, 100}, random);
}

TEST(Structure, OfAnExponentialDiscIsTheTextbooks) {
  const Structure s = measure_structure(render(one_profile({1000, 12, 1, 1, 0, 0.3, -0.2}), 200));
  EXPECT_NEAR(s.petrosian_radius / 12, 2.16, 0.04);
  EXPECT_NEAR(s.half_light_radius, 12, 0.2);
  EXPECT_NEAR(s.flux, 994, 6);
  EXPECT_NEAR(s.concentration, 2.72, 0.04);  // Within 1.5 Petrosian radii; 2.80 out to infinity.
  EXPECT_NEAR(s.gini, 0.48, 0.02);  // 0.47 within the Petrosian radius, which the blur widens.
  EXPECT_NEAR(s.m20, -1.80, 0.05);
  EXPECT_NEAR(s.asymmetry, 0, 0.01);
  EXPECT_NEAR(s.smoothness, 0, 0.005);
  EXPECT_NEAR(s.sersic_index, 1, 0.03);
  EXPECT_TRUE(s.reliable);
}

TEST(Structure, RecoversShapeAndAngleThroughSeeingAndNoise) {
  for (const double index : {0.6, 1.0, 2.0, 4.0}) {
    const Structure s =
        measure_structure(observed(one_profile({1, 6, index, 0.5, index / 2, 0.4, 0.1})));
    EXPECT_NEAR(s.position_angle, index / 2 * 180 / std::numbers::pi, 2);
    EXPECT_NEAR(s.axis_ratio, 0.54, 0.05);
    EXPECT_NEAR(s.asymmetry, 0, 0.03);
  }
}

TEST(Structure, CountsKnotsButNotAStar) {
  const Galaxy smooth = one_profile({1, 8, 1});
  Galaxy knotty = smooth;
  knotty.clumps = {
      {0.02, 1, 0.5, 1, 0, 6, 1}, {0.02, 1, 0.5, 1, 0, 2, -6}, {0.015, 1, 0.5, 1, 0, 1, 7}};
  Galaxy starred = smooth;
  starred.clumps = {{0.5, 0.3, 0.5, 1, 0, 16, 9}};
  const Structure plain = measure_structure(observed(smooth));
  const Structure clumpy = measure_structure(observed(knotty));
  const Structure with_star = measure_structure(observed(starred));
  EXPECT_GT(clumpy.asymmetry, plain.asymmetry + 0.05);
  EXPECT_GT(clumpy.smoothness, plain.smoothness + 0.005);
  EXPECT_NEAR(with_star.asymmetry, plain.asymmetry, 0.02);
  EXPECT_NEAR(with_star.m20, plain.m20, 0.05);
  EXPECT_NEAR(with_star.flux / plain.flux, 1, 0.03);
}

TEST(Structure, DoesNotDependOnTheUnitOfFluxOrOnBinning) {
  const Image image = observed(one_profile({1, 9, 1.5, 0.7, 1}));
  const Structure expected = measure_structure(image);
  for (const float unit : {1e-20F, 1e6F}) {
    Image scaled = image;
    for (float& pixel : scaled.pixels) {
      pixel *= unit;
    }
    const Structure s = measure_structure(scaled);
    EXPECT_NEAR(s.flux / unit / expected.flux, 1, 1e-3);
    EXPECT_NEAR(s.gini, expected.gini, 1e-3);
    EXPECT_NEAR(s.sersic_index, expected.sersic_index, 0.01);
  }
  const Structure binned = measure_structure(resized(image, 32, 32), {.scale = 2});
  EXPECT_NEAR(binned.half_light_radius / expected.half_light_radius, 1, 0.04);
  EXPECT_NEAR(binned.flux / expected.flux, 1, 0.04);
}

TEST(Structure, IsNotReliableIfFaintTinyOrTooLarge) {
  EXPECT_TRUE(measure_structure(observed(one_profile({1, 6}))).reliable);
  EXPECT_FALSE(measure_structure(observed(one_profile({1, 6}))).faint);
  EXPECT_TRUE(measure_structure(observed(one_profile({1, 6}), 6e3)).faint);
  EXPECT_FALSE(measure_structure(observed(one_profile({1, 6}), 2e3)).reliable);
  EXPECT_FALSE(measure_structure(observed(one_profile({1, 0.2}))).reliable);
  EXPECT_FALSE(measure_structure(observed(one_profile({1, 30, 0.5, 0.4}), 4e6)).reliable);
  EXPECT_TRUE(std::isnan(measure_structure(Image(16, 16, 3)).gini));
}

TEST(Structure, OfAnyImageIsFiniteOrNaN) {
  Random random(9);
  for (int trial = 0; trial < 300; ++trial) {
    Image image(2 + random.below(46), 2 + random.below(trial % 7 == 0 ? 300 : 46));
    const double sparse = random.uniform();
    for (float& pixel : image.pixels) {
      const double value = trial % 3 == 0 ? std::exp(8 * random.normal()) : random.normal();
      pixel = random.uniform() < sparse ? 0 : static_cast<float>(value);
      pixel = trial % 5 == 0 && random.uniform() < 0.3 ? NAN : pixel;
    }
    image.pixels.front() = 1;
    const Structure s =
        measure_structure(image, {.imaging = {.seeing = trial % 2 * 500.0}}, trial % 4 < 2);
    for (const Quantity& quantity : kQuantities) {
      EXPECT_FALSE(std::isinf(s.*quantity.value)) << quantity.name;
    }
    EXPECT_FALSE(s.gini < 0 || s.gini > 1.001 || s.axis_ratio > 1 || s.position_angle >= 180);
  }
}

TEST(Indices, GiniRunsFromEqualPixelsToOneWithAllTheLight) {
  const auto gini = [](std::array<float, 4> pixels) {
    std::vector<double> memory(4096);
    galaxy::Scratch scratch(memory.data());
    const galaxy::Plane light = galaxy::load_plane(cpu::Team(), scratch, pixels.data(), 2, 2);
    pixels.fill(1);
    const galaxy::Plane all = galaxy::load_plane(cpu::Team(), scratch, pixels.data(), 2, 2);
    return galaxy::inequality(cpu::Team(), scratch, light, {all, all.all()}, {}).gini;
  };
  EXPECT_EQ(gini({5, 5, 5, 5}), 0);
  EXPECT_EQ(gini({0, 0, 7, 0}), 1);
}

}  // namespace
}  // namespace vqmorph::test
