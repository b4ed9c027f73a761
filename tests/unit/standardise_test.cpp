// The stamps of our own recipes.
#include <gtest/gtest.h>

#include <numbers>

#include "prep/rotate.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/numbers.hpp"
#include "tests/support/stamps.hpp"

namespace vqmorph::test {
namespace {

/// An elliptical Gaussian, placed from the image's centre.
struct Blob {
  double peak = 100;
  double radius = 6;
  double axis_ratio = 0.6;
  double angle = 0.5;
  double x = 0;
  double y = 0;
};

Image scene(const std::vector<Blob>& blobs, double noise = 0, Index side = kStampSize) {
  Random random(2);
  Image image(side, side);
  const double middle = static_cast<double>(side - 1) / 2;
  for (Index y = 0; y < side; ++y) {
    for (Index x = 0; x < side; ++x) {
      double light = 20 + noise * random.normal();
      for (const Blob& blob : blobs) {
        const double dx = static_cast<double>(x) - middle - blob.x;
        const double dy = static_cast<double>(y) - middle - blob.y;
        const double u = dx * std::cos(blob.angle) + dy * std::sin(blob.angle);
        const double v = (dy * std::cos(blob.angle) - dx * std::sin(blob.angle)) / blob.axis_ratio;
        light += blob.peak * std::exp(-(u * u + v * v) / (2 * blob.radius * blob.radius));
      }
      image.at(y, x) = static_cast<float>(light);
    }
  }
  return image;
}

struct Prepared {
  Numbers stamp;
  AdaptiveMoments moments;
};

Prepared prepare(const Image& image, Preprocessing settings = {}) {
  settings.method = &kContrastStamps;
  std::vector<float> stamp(kStampPixels);
  const AdaptiveMoments moments = prepare_stamp({image}, settings, {stamp}).moments;
  return {{stamp.begin(), stamp.end()}, moments};
}

TEST(AdaptiveMoments, OfAGaussianIsItsOwnSizeShapeAndAngle) {
  for (const double angle : {0.3, 1.5, 2.9}) {
    const AdaptiveMoments found =
        prepare(scene({{.radius = 7, .axis_ratio = 0.5, .angle = angle, .x = 1.3, .y = -2}}),
                {.stretch = false})
            .moments;
    EXPECT_NEAR(found.radius, 7, 0.1);
    EXPECT_NEAR(found.axis_ratio, 0.5, 0.01);
    EXPECT_NEAR(found.angle, angle, 0.005);
    EXPECT_NEAR(found.x, 32.8, 0.03);
    EXPECT_NEAR(found.y, 29.5, 0.03);
  }
}

TEST(Fisheye, KeepsAPartnerAndHalfTheFlatteningButNotSizeOrAngle) {
  const auto stamp_of = [](const std::vector<Blob>& blobs) {
    std::vector<float> stamp(kStampPixels);
    prepare_stamp({scene(blobs, 0, 128)}, {.method = &kFisheyeStamps, .stretch = false}, {stamp});
    return stamp;
  };
  const auto radii = [](double pixel) {
    const double u = (pixel - 31.5) / 32;
    return 1.65 * u + 1.95 * std::pow(u, 5);
  };
  for (const Blob& blob :
       {Blob{.axis_ratio = 0.5}, Blob{.radius = 11, .axis_ratio = 0.5, .angle = 2}}) {
    const std::vector<float> stamp = stamp_of({blob});
    const float peak = stamp[32 * kStampSize + 32];
    EXPECT_NEAR(stamp[32 * kStampSize + 52] / peak, std::exp(-std::pow(radii(52), 2) / 2), 0.02);
    EXPECT_NEAR(stamp[48 * kStampSize + 32] / peak, std::exp(-std::pow(radii(48), 2)), 0.02);
  }
  const Blob own{.angle = 0};
  const Blob partner{.peak = 70, .radius = 2, .axis_ratio = 1, .x = 6 * radii(61)};
  const std::vector<float> pair = stamp_of({own, partner});
  EXPECT_GT(std::max(pair[32 * kStampSize + 61], pair[32 * kStampSize + 2]), 0.5);
}

TEST(Standardise, RemovesSizeAngleInclinationPlaceAndTheImagesSize) {
  const Numbers expected = prepare(scene({{}})).stamp;
  EXPECT_NEAR(std::ranges::max(expected), 1, 0.03);
  for (const Image& image :
       {scene({{.radius = 4.5}}), scene({{.angle = 2}}), scene({{.axis_ratio = 0.95}}),
        scene({{.radius = 5, .x = 6.5, .y = -4.5}}), scene({{.radius = 25}}, 0, 255),
        scene({{}}, 0, 200)}) {
    EXPECT_TRUE(close(prepare(image).stamp, expected, 0.03));
  }
  EXPECT_FALSE(close(prepare(scene({{.axis_ratio = 0.25}})).stamp, expected, 0.3));
  EXPECT_FALSE(close(prepare(scene({{.axis_ratio = 0.6}}), {.round = false}).stamp, expected, 0.2));
  EXPECT_FALSE(close(prepare(scene({{.radius = 4.5}}), {.resize = false}).stamp, expected, 0.2));
}

TEST(Standardise, DoesNotDependOnTheUnitOfFluxOrOnTheCorners) {
  const Image image = simulated_image(4);
  const Numbers expected = prepare(image).stamp;
  for (const float unit : {1e-20F, 1e6F}) {
    Image scaled = image;
    for (float& pixel : scaled.pixels) {
      pixel *= unit;
    }
    scaled.at(2, 3) = 1e4F * unit;
    scaled.at(60, 61) = 0;
    EXPECT_TRUE(close(prepare(scaled).stamp, expected, 1e-3)) << unit;
  }
}

TEST(Standardise, MendsMissingPixelsAndZeroPadding) {
  const Image image = scene({{}}, 0.2);
  Image holed = image;
  holed.at(30, 27) = NAN;
  holed.at(36, 33) = INFINITY;
  std::fill_n(holed.pixels.begin(), 6 * kStampSize, 0.F);
  EXPECT_TRUE(close(prepare(holed).stamp, prepare(image).stamp, 0.05));
}

TEST(Standardise, TakesOutANeighbourThatOutshinesTheGalaxy) {
  const Image crowded = scene({{}, {2000, 1.2, 1, 0, -9, 11}, {80, 2, 1, 0, 17, 3}}, 0.2);
  const Numbers alone = prepare(scene({{}}, 0.2)).stamp;
  EXPECT_TRUE(close(prepare(crowded).stamp, alone, 0.08));
  EXPECT_FALSE(close(prepare(crowded, {.deblend = false}).stamp, alone, 0.5));
}

TEST(Standardise, KeepsAKnotThatBarelyRisesFromTheDisc) {
  const Image knotted = scene({{.radius = 9, .axis_ratio = 1}, {40, 1.5, 1, 0, 8, 0}});
  EXPECT_EQ(prepare(knotted).stamp, prepare(knotted, {.deblend = false}).stamp);
}

TEST(Standardise, MeasuresNoiseThatASlopeAndResamplingHardlyMove) {
  const Image image = scene({{.radius = 60, .axis_ratio = 1}}, 2, 200);
  const auto noise_of = [](const Image& given) {
    return prepare_stamp({given}, {&kContrastStamps}, {}).sky.sigma;
  };
  EXPECT_NEAR(noise_of(image), 2, 0.1);
  EXPECT_NEAR(noise_of(rotate_image(image, 0.7)), 2, 0.35);
}

TEST(Standardise, GivesFiniteStampsOfAnythingButABlank) {
  Image point(kStampSize, kStampSize);
  point.at(31, 31) = 1;
  for (const Image& image : {point, scene({}, 1), scene({{.radius = 1}}, 1, 8),
                             scene({{.peak = -15}}, 1), scene({{100, 1, 1, 0, 25, 0}})}) {
    const Numbers stamp = prepare(image).stamp;
    EXPECT_TRUE(std::ranges::all_of(stamp, [](double pixel) { return std::abs(pixel) < 2.5; }));
  }
  EXPECT_TRUE(fails_with("blank", [] { prepare(scene({})); }));
  EXPECT_TRUE(fails_with("no pixel is a finite", [] { prepare(Image(20, 20, NAN)); }));
}

TEST(RotateImage, TurnsFromXTowardsYAndLeavesTheCornersMissing) {
  const Image rotated = rotate_image(scene({{.angle = 0.2}}), 1);
  EXPECT_NEAR(prepare(rotated).moments.angle, 1.2, 0.005);
  EXPECT_TRUE(std::isnan(rotated.at(0, 0)));
}

}  // namespace
}  // namespace vqmorph::test
