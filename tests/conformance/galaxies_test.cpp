// Standardise and Measure, against what is known of simple shapes and against the CPU.
#include "measure/psf.hpp"
#include "measure/structure.hpp"
#include "pipeline/encoding/codes_builder.hpp"
#include "pipeline/encoding/preparing_check.hpp"
#include "sim/observe.hpp"
#include "sim/render.hpp"
#include "tests/conformance/fixture.hpp"
#include "tests/support/agreement.hpp"
#include "tests/support/stamps.hpp"
#include "vq/outline.hpp"

namespace vqmorph::test {
namespace {

Image one_profile(const Sersic& shape, Index side) {
  Galaxy galaxy;
  galaxy.bulge = shape;
  return render(galaxy, side);
}

/// With stars and noise, and of uneven size.
Image crowded(Index height, Index width, Random& random) {
  Galaxy galaxy;
  galaxy.bulge = {1, static_cast<double>(width) / 9, random.uniform(0.8, 3), 0.6, random.angle()};
  galaxy.clumps = {{0.3, 0.3, 0.5, 1, 0, 9, 4}, {0.1, 0.3, 0.5, 1, 0, -5, -10}};
  return crop_centre(observe(render(galaxy, std::max(height, width)), {2.2, 4e5, 100}, random),
                     height, width);
}

TEST_P(Conformance, StandardiseFindsAGaussianAndMakesItRound) {
  constexpr Index kSide = 16;
  const double sigma = 3;
  const Image image = one_profile({1000, 1.1774 * sigma, 0.5, 0.7, 1}, 33);
  const Image blank(9, 12, 5);
  GalaxyBatch batch(backend());
  const std::span found = batch.standardise(
      std::array<GalaxyBatch::Entry, 2>{{{&image, true}, {&blank}}}, {.stretch = false}, {kSide});
  // The pixels and the damping add to the variance.
  const double added = 1.0 / 12 + 0.34;
  EXPECT_NEAR(found[0].moments.radius, std::sqrt(sigma * sigma + added), 0.04);
  EXPECT_NEAR(found[0].moments.angle, 1, 0.005);
  EXPECT_NEAR(found[0].moments.x, 16, 0.01);
  EXPECT_EQ(found[1].peak, 0);
  const auto radii = [](Index pixel) { return (static_cast<double>(pixel) - 7.5) / 8 * kExtent; };
  const auto gaussian = [&](Index i) {
    return std::exp(-(std::pow(radii(i / kSide), 2) + std::pow(radii(i % kSide), 2)) / 2);
  };
  const double peak = batch.stamps()[8 * kSide + 8] / gaussian(8 * kSide + 8);
  for (Index i = 0; i < kSide * kSide; ++i) {
    ASSERT_NEAR(batch.stamps()[i] / peak, gaussian(i), 0.015) << i;
  }
}

TEST_P(Conformance, MeasureGivesAnExponentialDiscItsKnownStructure) {
  const Image image = one_profile({1000, 5, 1, 1, 0, 0.3, -0.2}, 56);
  GalaxyBatch batch(backend());
  const Structure s =
      measure_structures(
          batch, std::array{MeasureJob{&image, psf_of({.seeing = 0.1}), {.sky_removed = true}}})
          .front();
  EXPECT_NEAR(s.petrosian_radius / 5, 2.16, 0.06);
  EXPECT_NEAR(s.half_light_radius, 5, 0.1);
  EXPECT_NEAR(s.flux, 994, 6);
  EXPECT_NEAR(s.concentration, 2.72, 0.06);
  EXPECT_NEAR(s.gini, 0.48, 0.02);
  EXPECT_NEAR(s.m20, -1.80, 0.05);
  EXPECT_NEAR(s.asymmetry, 0, 0.02);
  EXPECT_NEAR(s.sersic_index, 1, 0.05);
  EXPECT_NEAR(s.sersic_radius, 5, 0.05);
  EXPECT_NEAR(s.sersic_flux, 1000, 10);
  EXPECT_NEAR(s.centre_x, 27.8, 0.02);
}

TEST_P(Conformance, UnevenImagesWithHolesAndBandsGiveWhatTheyDoAloneOnTheCpu) {
  std::vector images{crowded(35, 30, random()), crowded(27, 41, random()),
                     crowded(32, 32, random())};
  images[1].at(10, 22) = NAN;
  images[1].at(3, 5) = INFINITY;
  const std::vector others{crowded(35, 30, random()), crowded(27, 41, random()),
                           crowded(32, 32, random())};
  std::vector<GalaxyBatch::Entry> entries;
  entries.reserve(images.size());
  for (std::size_t i = 0; i < images.size(); ++i) {
    entries.push_back(
        {&images[i], false, {&others[i], 1}, {0, NAN}, psf_of({.seeing = i == 0 ? 2.2 : 0})});
  }
  Image worth(32, 32, 1);
  std::fill_n(worth.pixels.begin(), 300, 0.2F);
  entries.back().worth = worth.pixels;
  const StampShape shape{12, 2};
  GalaxyBatch batch(backend());
  GalaxyBatch alone;
  for (const bool fisheye : {false, true}) {
    const std::span found = batch.standardise(entries, {.fisheye = fisheye}, shape);
    for (std::size_t i = 0; i < images.size(); ++i) {
      const Findings expected =
          alone.standardise({&entries[i], 1}, {.fisheye = fisheye}, shape).front();
      EXPECT_EQ(found[i].flags, expected.flags);
      EXPECT_NEAR(found[i].sky.level, expected.sky.level, 1e-4);
      for (Index k = 0; k < shape.count(); ++k) {
        ASSERT_NEAR(batch.stamps()[i * shape.count() + k], alone.stamps()[k], 1e-3)
            << i << ", " << k;
      }
    }
  }
  const std::span found = batch.measure(entries, true);
  for (std::size_t i = 0; i < images.size(); ++i) {
    const Structure expected = alone.measure({&entries[i], 1}, true).front();
    EXPECT_NEAR(found[i].bulge_fraction, expected.bulge_fraction, 0.01);
    for (const Quantity& quantity : kQuantities) {
      const auto value = quantity.value;
      EXPECT_NEAR(found[i].*value, expected.*value, 0.01 * std::abs(expected.*value) + 0.002)
          << i << ", " << quantity.name;
    }
  }
}

TEST_P(Conformance, StripsAndPureNoiseStayWithinTheirMemory) {
  for (const auto& [height, width] : {std::pair(8, 8), {8, 150}, {150, 8}, {61, 61}}) {
    Image image(height, width);
    std::ranges::generate(image.pixels,
                          [&] { return static_cast<float>(std::exp(random().normal())); });
    const std::array<GalaxyBatch::Entry, 1> entry{
        {{&image, true, {}, {0, 1e-3}, psf_of({.seeing = 20})}}};
    GalaxyBatch batch(backend());
    EXPECT_GT(batch.standardise(entry, {.fisheye = true}, {8}).front().peak, 0);
    EXPECT_TRUE(
        std::ranges::all_of(batch.stamps(), [](float pixel) { return std::abs(pixel) < 2.5; }));
    EXPECT_GT(batch.measure(entry).front().axis_ratio, 0);
  }
}

TEST_P(Conformance, AWholeEncodingOfMoreGalaxiesThanBlocksMatchesTheCpus) {
  if (type() != Dtype::kF32) {
    GTEST_SKIP() << "encoding is always in fp32";
  }
  // A card runs eight blocks on each multiprocessor, of which the emulator has one.
  const Index small = emulated() ? 9 : 1500;
  std::vector<Image> images{simulated_cutout(256, 1), Image(30, 30, 1)};
  for (Index i = 0; i < small; ++i) {
    images.push_back(simulated_cutout(!emulated() && i % 50 == 0 ? 256 : 32 + i % 9, i));
  }
  if (!emulated()) {
    images.push_back(one_profile({1000, 70, 1, 0.8, 1}, 400));  // It needs a wider view.
  }
  std::vector<io::ImageArray> arrays;
  arrays.reserve(images.size());
  for (const Image& image : images) {
    arrays.push_back({image.pixels, 1, image.height, image.width});
  }
  const ImageSource source = ImageSource::from_arrays(arrays);
  Recipe recipe = default_recipe();
  recipe.network = kSmallTaught;
  recipe.network.views = recipe.network.stamp.bands = 1;
  const Model model =
      emulated() ? Model({recipe, {}}, initial_weights(recipe.network, 1)) : Model::load(kBuiltin);
  Engine engine(backend(), model.recipe(), model.weights());
  const Codes found = CodesBuilder(engine, model, source, {}).build(Observer());
  EXPECT_EQ(found.skipped.size(), 1U);
  const Disagreement apart(found, model.encode(source, {{Device::kCpu}}));
  EXPECT_TRUE(apart.is_rounding()) << apart.describe();
}

TEST_P(Conformance, PassesTheStartUpCheckOfPreparing) {
  EXPECT_NO_THROW(check_preparing(backend(), default_recipe()));
}

}  // namespace
}  // namespace vqmorph::test
