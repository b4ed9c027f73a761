// Stamps that are padded, masked, too large or too full, and the flags that they get.
#include "prep/missing.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "prep/filters.hpp"
#include "prep/prepare.hpp"
#include "prep/sky.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/stamps.hpp"

namespace vqmorph::test {
namespace {

/// An exponential disc of peak 1000 on a sky of 100, with a noise of 2.
Image disc(Index side, double scale) {
  Image image(side, side);
  Random random(7);
  const double centre = static_cast<double>(side - 1) / 2;
  for (Index y = 0; y < side; ++y) {
    for (Index x = 0; x < side; ++x) {
      const double r = std::hypot(static_cast<double>(x) - centre, static_cast<double>(y) - centre);
      image.at(y, x) = static_cast<float>(100 + 1000 * std::exp(-r / scale) + 2 * random.normal());
    }
  }
  return image;
}

Image with(Image image, float value, auto where) {
  for (Index y = 0; y < image.height; ++y) {
    for (Index x = 0; x < image.width; ++x) {
      image.at(y, x) = where(y, x) ? value : image.at(y, x);
    }
  }
  return image;
}

struct Result : Prepared {
  std::vector<float> stamp;
};

Result prepare(const Image& image, const StampMethod* method, bool boxed = false) {
  std::vector<float> stamp(kStampPixels);
  return {prepare_stamp({image, boxed}, {method}, {stamp}), stamp};
}

float apart(const Result& a, const Result& b) {
  float most = 0;
  for (Index i = 0; i < kStampPixels; ++i) {
    const float gap = std::abs(a.stamp[i] - b.stamp[i]);
    most = gap <= most ? most : gap;  // NaN wins.
  }
  return most;
}

class EachRecipe : public testing::TestWithParam<const StampMethod*> {};
INSTANTIATE_TEST_SUITE_P(Missing, EachRecipe, testing::Values(&kPaperStamps, &kContrastStamps),
                         [](const auto& given) { return std::string(given.param->name); });

TEST_P(EachRecipe, FaultsAreMendedAndFlagged) {
  const Image clean = disc(64, 2.5);
  const Result expected = prepare(clean, GetParam());
  EXPECT_EQ(expected.flags, 0);
  const auto check = [&](const char* what, Flags flags, float value, auto where) {
    const Result found = prepare(with(clean, value, where), GetParam());
    EXPECT_EQ(found.flags, flags) << what;
    EXPECT_LT(apart(found, expected), 0.06) << what;
  };
  check("one NaN", kMasked, NAN, [](Index y, Index x) { return y == 30 && x == 36; });
  check("one Inf", kMasked, INFINITY, [](Index y, Index x) { return y == 3 && x == 50; });
  check("a hole", kMasked, NAN, [](Index y, Index x) { return y / 4 == 7 && x / 4 == 10; });
  check("an edge", kOffEdge, 0, [](Index, Index x) { return x < 12; });
  check("a slant", kMasked, 0, [](Index y, Index x) { return x + y < 40; });
  check("a chip gap", kMasked, 0, [](Index, Index x) { return x >= 50 && x < 56; });
}

TEST_P(EachRecipe, ValuesThatStandForNoDataAreTheSameAsNaN) {
  Image subtracted = disc(64, 2.5);
  std::ranges::for_each(subtracted.pixels, [](float& pixel) { pixel -= 100; });
  const auto check = [&](const Image& image, float value, auto where) {
    const Result found = prepare(with(image, value, where), GetParam());
    EXPECT_EQ(found.flags, kMasked) << value;
    EXPECT_EQ(apart(found, prepare(with(image, NAN, where), GetParam())), 0) << value;
  };
  const auto pixel = [](Index y, Index x) { return y == 30 && x == 36; };
  for (const float sentinel : {0.F, -99.F, -9999.F, -4321.F, -1e30F, 99999.F, 1e20F}) {
    check(disc(64, 2.5), sentinel, pixel);
  }
  check(disc(64, 2.5), 0, [](Index, Index x) { return x == 35; });
  check(subtracted, 0, [](Index y, Index x) { return x == 35 && y > 20; });
  EXPECT_EQ(prepare(with(subtracted, 0, pixel), GetParam()).flags, 0);
  Image picture = disc(64, 2.5);
  std::ranges::for_each(picture.pixels,
                        [](float& value) { value = std::floor(std::min(value, 255.F)); });
  EXPECT_EQ(prepare(with(picture, 0, pixel), GetParam()).flags & kMasked, 0);
}

TEST_P(EachRecipe, OtherBandsShareTheFirstOnesGeometryAndKeepTheirColour) {
  const Image first = disc(96, 4);
  Image fainter = first;
  std::ranges::for_each(fainter.pixels, [](float& pixel) { pixel = pixel / 2 + 300; });
  std::vector<float> stamp(3 * kStampPixels);
  prepare_stamp({.image = first, .other_bands = {first, fainter}}, {GetParam()},
                {stamp, {kStampSize, 3}});
  const Result alone = prepare(first, GetParam());
  for (Index i = 0; i < kStampPixels; ++i) {
    ASSERT_EQ(stamp[3 * i], alone.stamp[i]);
    ASSERT_EQ(stamp[3 * i + 1], alone.stamp[i]);
  }
  constexpr Index kCentre = kStampPixels / 2 + kStampSize / 2;
  EXPECT_NEAR(stamp[3 * kCentre + 2] / stamp[3 * kCentre], 0.65, 0.17);
}

TEST_P(EachRecipe, ASmallStampIsTheSamePaddedWithZerosOrNaNs) {
  const Image small = disc(28, 1.5);
  const Image wide = crop_centre(small, 64, 64);
  const Image zeros = with(wide, 0, [&](Index y, Index x) { return std::isnan(wide.at(y, x)); });
  EXPECT_EQ(apart(prepare(zeros, GetParam()), prepare(small, GetParam())), 0);
  EXPECT_EQ(apart(prepare(wide, GetParam()), prepare(small, GetParam())), 0);
}

TEST_P(EachRecipe, ABrighterNeighbourIsFlaggedAndAFainterIsNot) {
  const auto star = [](Index y, Index x) { return y / 4 == 4 && x / 4 == 11; };
  EXPECT_EQ(prepare(with(disc(64, 2.5), 3000, star), GetParam()).flags, kBrighterNeighbour);
  EXPECT_EQ(prepare(with(disc(64, 2.5), 500, star), GetParam()).flags, 0);
}

TEST_P(EachRecipe, AMaskedCentreIsOfNoUse) {
  const auto centre = [](Index y, Index x) { return std::hypot(y - 32, x - 32) < 14; };
  EXPECT_TRUE(fails_with("its centre is masked",
                         [&] { prepare(with(disc(64, 3), NAN, centre), GetParam()); }));
}

TEST_P(EachRecipe, ABoxOfAnySizeShowsTheSameGalaxy) {
  const Result expected = prepare(disc(64, 5), GetParam());
  EXPECT_LT(apart(prepare(disc(320, 25), GetParam(), true), expected), 0.12);
  EXPECT_LT(apart(prepare(disc(48, 3.75), GetParam(), true), expected), 0.12);
}

TEST(Missing, TheViewWidensForAGalaxyThatFillsItAndOnlyThen) {
  const Result large = prepare(disc(1024, 45), &kContrastStamps);
  const Result small = prepare(disc(1024, 9), &kContrastStamps);
  EXPECT_GT(large.scale, 1);
  EXPECT_EQ(small.scale, 1);
  EXPECT_NEAR(large.moments.radius * large.scale / small.moments.radius, 5, 0.4);
  EXPECT_EQ(large.flags, 0);
  EXPECT_EQ(prepare(disc(64, 40), &kContrastStamps).flags & kMasked, 0);
}

TEST(Missing, AGalaxyThatFillsItsStampIsNotTakenForNoise) {
  const Image full = disc(64, 20);
  const Sky sky = measure_sky(full);
  EXPECT_NEAR(sky.sigma, 2, 0.4);
  EXPECT_LT(sky.level, 1.15 * full.at(0, 0));
  EXPECT_NEAR(measure_sky(disc(64, 2)).level, 100, 0.2);
}

TEST(Missing, SparseCountsAndAGalaxyOnAnEmptySkyKeepTheirZeros) {
  Random random(1);
  const auto sparse = [&](Index y, Index x) {
    return random.uniform() > 8.0 / (8 + std::pow(std::hypot(y - 32, x - 32), 2));
  };
  const auto outside = [](Index y, Index x) { return std::hypot(y - 32, x - 32) > 20; };
  for (const Image& image : {with(Image(64, 64, 1), 0, sparse), with(disc(64, 3), 0, outside)}) {
    Image masked = image;
    mask_zero_padding(masked);
    EXPECT_EQ(masked.pixels, image.pixels);
    EXPECT_EQ(measure_sky(masked).level, 0);
  }
}

TEST(Missing, ResizingAveragesValidLightAndInterpolates) {
  Image image(2, 4);
  image.pixels = {0, 2, 4, NAN, 0, 2, 4, NAN};
  EXPECT_EQ(resized(image, 1, 2).pixels, (std::vector<float>{1, 4}));
  const Image fine = resized(image, 2, 8);
  EXPECT_EQ(std::vector(fine.pixels.begin(), fine.pixels.begin() + 5),
            (std::vector<float>{0, 0.5, 1.5, 2.5, 3.5}));
  EXPECT_TRUE(std::isnan(fine.at(0, 7)));
}

}  // namespace
}  // namespace vqmorph::test
