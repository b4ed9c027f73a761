#include <array>
#include <numbers>
#include <set>

#include "kernels/view_math.hpp"
#include "tests/conformance/fixture.hpp"
#include "tests/support/stamps.hpp"

namespace vqmorph::test {
namespace {

constexpr LocalContrast kLocalContrast{0.8F, 0.7F, 2.5F, 0.1F, 0.05F, true};
constexpr Augmentation kStrong{0.2F, 0.5F, 0.05F, 1, 0.8F, 0.2F, 0.04F, 0.05F};

double coordinate(Index pixel, Index side) {
  return (static_cast<double>(pixel) + 0.5) / static_cast<double>(side) * 2 - 1;
}

Numbers picture(Index side, auto pixel_at) {
  Numbers pixels;
  for (Index i = 0; i < side * side; ++i) {
    pixels.push_back(pixel_at(coordinate(i % side, side), coordinate(i / side, side)));
  }
  return pixels;
}

/// In one pass over a square of taps, not two over lines.
Numbers blurred(const Numbers& image, Index side, double sigma) {
  Numbers result;
  for (Index i = 0; i < side * side; ++i) {
    double sum = 0;
    double weights = 0;
    for (Index dy = -kBlurReach; dy <= kBlurReach; ++dy) {
      for (Index dx = -kBlurReach; dx <= kBlurReach; ++dx) {
        const double weight =
            std::exp(-static_cast<double>(dx * dx + dy * dy) / (2 * sigma * sigma));
        sum += weight * image[std::clamp<Index>(i / side + dy, 0, side - 1) * side +
                              std::clamp<Index>(i % side + dx, 0, side - 1)];
        weights += weight;
      }
    }
    result.push_back(sum / weights);
  }
  return result;
}

void append_contrast(Numbers& views, const Numbers& light, Index side) {
  const Numbers fine = blurred(light, side, kLocalContrast.fine_sigma);
  const Numbers broad = blurred(light, side, kLocalContrast.broad_sigma);
  const Numbers radii = picture(side, [](double x, double y) { return std::hypot(x, y); });
  for (Index i = 0; i < side * side; ++i) {
    const double ratio = (fine[i] - broad[i]) /
                         (kLocalContrast.unit * std::max(broad[i], 0.0) + kLocalContrast.floor);
    views.push_back(ratio / std::pow(1 + ratio * ratio, 0.25) *
                    std::clamp(5 - 5 * radii[i], 0.0, 1.0));
  }
}

TEST_P(Conformance, PlainViewsAreTheLocalContrastOfEightOrientations) {
  // Bilinear sampling is exact for these, and the edge of the stamp continues outwards.
  const auto light = [](double stamp, double x, double y) {
    constexpr double kEdge = 63.0 / 64;
    x = std::clamp(x, -kEdge, kEdge);
    y = std::clamp(y, -kEdge, kEdge);
    return 0.3 + stamp * x + 0.2 * y + x * y;
  };
  for (const Index side : {Index{9}, kMaxViewSide}) {
    Numbers stamps;
    Numbers expected;
    for (const double stamp : {0.1, -0.6}) {
      std::ranges::copy(picture(kStampSize, [&](double x, double y) { return light(stamp, x, y); }),
                        std::back_inserter(stamps));
      for (const double eighths : {0, 4, 1, 5}) {
        const double c = kLocalContrast.field * std::cos(eighths * std::numbers::pi / 4);
        const double s = kLocalContrast.field * std::sin(eighths * std::numbers::pi / 4);
        for (const double mirror : {1, -1}) {
          append_contrast(expected,
                          picture(side,
                                  [&](double x, double y) {
                                    return light(stamp, c * x - s * y, mirror * (s * x + c * y));
                                  }),
                          side);
        }
      }
    }
    const Views op{floats(stamps),           kStampSize, 8, side, kLocalContrast,
                   tensor(16 * side * side), kStrong};
    backend().run(op);
    EXPECT_TRUE(close(read(op.views), expected, rounding() + 1e-3)) << side;
  }
}

TEST_P(Conformance, RandomViewsFollowTheirPlansAndChangeWithTheStep) {
  constexpr Index kSide = 20;
  const Numbers drawn = draw(2 * kStampPixels);
  const std::vector<float> stamps(drawn.begin(), drawn.end());
  Views op{input(stamps), kStampSize, 2, kSide, kLocalContrast, tensor(4 * kSide * kSide),
           kStrong,       11};
  std::vector<Numbers> steps;
  for (const TrainState now : {TrainState{.step = 3}, TrainState{.step = 4}}) {
    op.state = {&now, 1};
    Numbers& expected = steps.emplace_back();
    for (Index view = 0; view < 4; ++view) {
      const ViewPlan plan = plan_view(op, view);
      int pixel = 0;
      append_contrast(expected,
                      picture(kSide,
                              [&](float x, float y) {
                                const float sample =
                                    sample_stamp(&stamps[view / 2 * kStampPixels], plan, x, y);
                                return augment(sample, plan, x, y, pixel++);
                              }),
                      kSide);
    }
    op.state = state(now);
    backend().run(op);
    EXPECT_TRUE(close(read(op.views), expected, rounding() + 1e-3));
  }
  EXPECT_FALSE(close(steps[0], steps[1], 0.5));
}

TEST_P(Conformance, OtherBandsAreViewedAsColoursAgainstTheFirst) {
  constexpr Index kSide = 20;
  const auto light = [](double x, double y) { return 0.3 + 0.2 * y + x * y; };
  const auto colour = [](double band, double x, double y) { return band * (0.1 * x - 0.05 * y); };
  const auto interleaved = [](const std::array<Numbers, 3>& bands, Numbers& all) {
    for (std::size_t i = 0; i < 3 * bands[0].size(); ++i) {
      all.push_back(bands.at(i % 3)[i / 3]);
    }
  };
  Numbers stamps;
  Numbers expected;
  for (const double stamp : {1, -1}) {
    std::array<Numbers, 3> bands;
    std::array<Numbers, 3> channels;
    for (int band = 0; band < 3; ++band) {
      bands.at(band) = picture(
          kStampSize, [&](double x, double y) { return light(x, y) + colour(stamp * band, x, y); });
      const Numbers broad = blurred(
          picture(kSide,
                  [&](double x, double y) { return colour(stamp * band, 0.8 * x, 0.8 * y); }),
          kSide, kLocalContrast.broad_sigma);
      std::size_t i = 0;
      channels.at(band) = picture(kSide, [&](double x, double y) {
        return 8 * broad[i++] * std::clamp(5 - 5 * std::hypot(x, y), 0.0, 1.0);
      });
    }
    channels[0].clear();
    append_contrast(channels[0],
                    picture(kSide, [&](double x, double y) { return light(0.8 * x, 0.8 * y); }),
                    kSide);
    interleaved(bands, stamps);
    interleaved(channels, expected);
  }
  Views op{floats(stamps), kStampSize, 1, kSide, kLocalContrast, tensor(6 * kSide * kSide)};
  op.bands = 3;
  backend().run(op);
  EXPECT_TRUE(close(read(op.views), expected, rounding() + 1e-3));
}

TEST_P(Conformance, ViewsWithBrightnessHaveTwoChannelsOfTheFirstBandAndNoVignette) {
  constexpr Index kSide = kMaxViewSide;
  const auto light = [](double x, double y) { return 0.4 + 0.2 * y + x * y; };
  Numbers stamp;
  for (const double pixel : picture(kStampSize, light)) {
    stamp.insert(stamp.end(), {pixel, 9});
  }
  LocalContrast style = kLocalContrast;
  style.with_brightness = true;
  const Numbers seen = picture(kSide, [&](double x, double y) { return light(0.8 * x, 0.8 * y); });
  const Numbers fine = blurred(seen, kSide, style.fine_sigma);
  const Numbers broad = blurred(seen, kSide, style.broad_sigma);
  Numbers expected;
  for (std::size_t i = 0; i < fine.size(); ++i) {
    const double ratio =
        (fine[i] - broad[i]) / (style.unit * std::max(broad[i], 0.0) + style.floor);
    expected.insert(expected.end(), {2 * fine[i], ratio / std::pow(1 + ratio * ratio, 0.25)});
  }
  Views op{floats(stamp), kStampSize, 1, kSide, style, tensor(2 * kSide * kSide)};
  op.bands = 2;
  backend().run(op);
  EXPECT_TRUE(close(read(op.views), expected, rounding() + 1e-3));
}

TEST(ViewPlans, WithATiltKeepTheAxesAndUseAllFourMirrorImages) {
  const TrainState now;
  const Views op{.stamp_side = kStampSize, .augmentation = {.tilt = 0.15F}, .state = {&now, 1}};
  std::set<std::pair<bool, bool>> images;
  for (Index view = 0; view < 100; ++view) {
    const ViewPlan plan = plan_view(op, view);
    EXPECT_LE(std::abs(plan.xy / plan.xx), std::tan(0.1501));
    images.emplace(plan.xx > 0, plan.yy > 0);
  }
  EXPECT_EQ(images.size(), 4U);
}

TEST_P(Conformance, ViewsOfPlainBrightnessKeepARoundGalaxyRoundAtAnyAngle) {
  constexpr Index kSide = 16;
  const auto galaxy = [](double x, double y) { return std::exp(-4 * (x * x + y * y)); };
  const Views op{
      floats(picture(kStampSize, galaxy)), kStampSize, 3, kSide,    {1, 0.1F, 2, 1, 1, false},
      tensor(3 * kSide * kSide),           {},         5, state({})};
  backend().run(op);
  const Numbers expected = picture(kSide, [&](double x, double y) {
    return 2 * galaxy(x, y) * std::clamp(5 - 5 * std::hypot(x, y), 0.0, 1.0);
  });
  for (Index view = 0; view < 3; ++view) {
    const std::vector<float> all = read(op.views);
    EXPECT_TRUE(close(std::span(all).subspan(view * kSide * kSide, kSide * kSide), expected,
                      rounding() + 3e-3));
  }
}

}  // namespace
}  // namespace vqmorph::test
