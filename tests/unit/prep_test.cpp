#include <gtest/gtest.h>

#include <limits>
#include <numbers>
#include <numeric>

#include "prep/rotate.hpp"
#include "prep/sky.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/numbers.hpp"
#include "tests/support/stamps.hpp"

namespace vqmorph::test {
namespace {

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

/// A round source of peak 500 on a sky of 120 with sigma 5.
Image star(Index height = kStampSize, Index width = kStampSize) {
  Random random(9);
  Image image(height, width);
  for (Index y = 0; y < height; ++y) {
    for (Index x = 0; x < width; ++x) {
      const Index dy = y - height / 2;
      const Index dx = x - width / 2;
      const double light = 500 * std::exp(-static_cast<double>(dx * dx + dy * dy) / 30);
      image.at(y, x) = static_cast<float>(120 + 5 * random.normal() + light);
    }
  }
  return image;
}

Numbers prepared(const Image& image, bool sky_removed = false) {
  std::vector<float> stamp(kStampPixels);
  prepare_stamp({image, false, sky_removed ? &kPaperStamps : nullptr}, {}, {stamp});
  return {stamp.begin(), stamp.end()};
}

TEST(Sky, IsMeasuredPastABrightNeighbourOnTheBorder) {
  Image image = star();
  for (Index i = 0; i < 64; ++i) {
    image.at(i / 8, i % 8) += 2000;
  }
  const Sky sky = measure_sky(image);
  EXPECT_NEAR(sky.level, 120, 0.4);
  EXPECT_NEAR(sky.sigma, 5, 0.3);
}

TEST(Prepare, SubtractsClipsAtOneSigmaAndDividesByThePeak) {
  const Image image = star();
  const Sky sky = measure_sky(image);
  const double peak = std::ranges::max(image.pixels) - sky.level;
  Numbers expected;
  for (const float pixel : image.pixels) {
    expected.push_back(pixel - sky.level < sky.sigma ? 0 : (pixel - sky.level) / peak);
  }
  EXPECT_TRUE(close(prepared(image), expected, 1e-6));
}

TEST(Prepare, DoesNotDependOnTheUnitOfFlux) {
  for (const float unit : {0x1p-70F, 0x1p20F}) {
    Image scaled = star();
    std::ranges::for_each(scaled.pixels, [=](float& pixel) { pixel *= unit; });
    EXPECT_TRUE(close(prepared(scaled), prepared(star()), 1e-6));
  }
}

TEST(Prepare, CropsOrPadsAboutTheCentre) {
  for (const auto& [height, width] : {std::pair<Index, Index>{101, 80}, {40, 200}, {33, 33}}) {
    Image image(height, width);
    image.at(height / 2, width / 2) = 7;
    const Numbers stamp = prepared(image);
    const Index peak = std::ranges::max_element(stamp) - stamp.begin();
    EXPECT_EQ(peak / kStampSize, height == 33 ? 31 : 32);
    EXPECT_EQ(peak % kStampSize, width == 33 ? 31 : 32);
  }
}

TEST(Prepare, FillsMissingPixelsFromTheirNeighbours) {
  Image image = star();
  image.at(30, 36) = kNan;
  image.at(0, 0) = std::numeric_limits<float>::infinity();
  image.at(60, 9) = -std::numeric_limits<float>::infinity();
  EXPECT_TRUE(close(prepared(image), prepared(star()), 0.03));
}

TEST(Prepare, DoesNotTakeZeroPaddingForSky) {
  Image padded = star();
  for (Index y = 0; y < kStampSize; ++y) {
    for (Index x = 0; x < kStampSize; ++x) {
      padded.at(y, x) = x < 12 || y > 55 ? 0 : padded.at(y, x);
    }
  }
  EXPECT_TRUE(close(prepared(padded), prepared(star()), 0.04));
}

TEST(Prepare, TakesTrueZerosForSky) {
  Image image = star();
  std::ranges::for_each(image.pixels, [](float& pixel) { pixel = pixel > 160 ? pixel - 120 : 0; });
  EXPECT_TRUE(close(prepared(image), prepared(image, true), 0));
}

TEST(Prepare, NamesWhyAStampIsUseless) {
  EXPECT_TRUE(fails_with("blank", [] { prepared(Image(64, 64, 120)); }));
  EXPECT_TRUE(fails_with("blank", [] { prepared(Image(64, 64, 0)); }));
  EXPECT_TRUE(fails_with("no pixel is a finite", [] { prepared(Image(64, 64, kNan)); }));
  EXPECT_TRUE(fails_with("3x64 pixels", [] { prepared(star(3, 64)); }));
}

TEST(Rotate, AQuarterTurnPermutesPixelsAndAnyTurnKeepsTheLight) {
  const std::vector<float> stamp = simulated_stamps(1);
  std::vector<float> rotated(kStampPixels);
  rotate_stamp(stamp, std::numbers::pi / 2, {rotated});
  Numbers expected;
  for (Index i = 0; i < kStampPixels; ++i) {
    expected.push_back(stamp[(kStampSize - 1 - i % kStampSize) * kStampSize + i / kStampSize]);
  }
  EXPECT_TRUE(close(rotated, expected, 1e-5));

  // A square rotated by 45 degrees shares a regular octagon with itself.
  rotate_stamp(std::vector<float>(kStampPixels, 1), std::numbers::pi / 4, {rotated});
  EXPECT_NEAR(std::reduce(rotated.begin(), rotated.end()) / kStampPixels,
              2 * (std::numbers::sqrt2 - 1), 2e-3);
}

}  // namespace
}  // namespace vqmorph::test
