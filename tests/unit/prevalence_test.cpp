#include "explore/prevalence.hpp"

#include <gtest/gtest.h>

#include "base/random.hpp"
#include "explore/bins.hpp"
#include "tests/support/errors.hpp"

namespace vqmorph::test {
namespace {

using enum Trait;

constexpr Feature kBars{"bar", kBar, 0.15, true};

/// A test for bars that fails as the resolution falls, and finds some that are not there.
struct Survey {
  Survey(Index count, double share, double least, double most, std::uint64_t seed) {
    Random random(seed);
    for (Index i = 0; i < count; ++i) {
      Traits& galaxy = said.emplace_back();
      const bool barred = random.chance(share);
      ideal.emplace_back()[kBar] = barred ? 1 : 0;
      galaxy[kResolution] = static_cast<float>(random.uniform(least, most));
      galaxy[kDepth] = static_cast<float>(random.uniform());
      const double seen = 1 / (1 + std::exp(-10 * (galaxy[kResolution] - 0.5)));
      galaxy[kBar] = random.chance(barred ? seen : 0.03) ? 0.95F : 0.1F;
      rows.push_back(i);
    }
  }

  [[nodiscard]] Share share(const Rates& rates, std::span<const double> labels = {},
                            Index unknown = 0) const {
    return Prevalence(kBars, rates, said, labels).among(rows, unknown);
  }

  std::vector<Traits> said;
  std::vector<Traits> ideal;
  std::vector<Index> rows;
};

const Rates& rates() {
  static const Survey kTaught(30000, 0.3, 0, 1, 1);
  static const Rates kRates(kBars, Rates(kBars, kTaught.said, kTaught.ideal).record());
  return kRates;
}

TEST(Prevalence, IsRightAtAnyResolutionAndWideWhereTheImagesCannotTell) {
  const Share sharp = Survey(4000, 0.6, 0.7, 0.9, 2).share(rates());
  const Share blurred = Survey(4000, 0.6, 0.35, 0.45, 3).share(rates());
  const Share hopeless = Survey(4000, 0.6, 0, 0.1, 4).share(rates());
  EXPECT_NEAR(sharp.fraction, 0.6, 0.03);
  EXPECT_NEAR(blurred.fraction, 0.6, 0.07);
  EXPECT_LT(sharp.high - sharp.low, 0.12);
  EXPECT_GT(blurred.high - blurred.low, 2 * (sharp.high - sharp.low));
  EXPECT_GT(hopeless.high - hopeless.low, 0.9);
}

TEST(Prevalence, ItsIntervalHoldsTheTruthInSmallSamples) {
  for (const double truth : {0.03, 0.5}) {
    int held = 0;
    for (int seed = 0; seed < 200; ++seed) {
      const Share found = Survey(25, truth, 0.5, 0.9, 10 + seed).share(rates());
      held += found.low <= truth && truth <= found.high ? 1 : 0;
    }
    EXPECT_GE(held, 184) << truth;
  }
}

TEST(Prevalence, GalaxiesOfUnknownKindWidenTheInterval) {
  const Survey survey(900, 0.5, 0.7, 0.9, 5);
  const Share alone = survey.share(rates());
  const Share with = survey.share(rates(), {}, 100);
  EXPECT_DOUBLE_EQ(with.low, 0.9 * alone.low);
  EXPECT_DOUBLE_EQ(with.high, 0.9 * alone.high + 0.1);
}

TEST(Prevalence, LabelsSetWhatCountsHoweverManyOfEachKindWereChosen) {
  // These labels count only two thirds of the bars.
  const Survey survey(6000, 0.6, 0.6, 0.9, 6);
  std::vector<double> labels(survey.rows.size(), NAN);
  for (std::size_t i = 0; i < 1500; ++i) {
    const bool counted = survey.ideal[i].has(kBar) && i % 3 > 0;
    labels[i] = counted || i < 500 ? static_cast<double>(counted) : NAN;
  }
  const Share found = survey.share(rates(), labels);
  EXPECT_NEAR(found.fraction, 0.4, 0.05);
  EXPECT_LT(found.high, 0.55);
}

TEST(Bins, HoldTheirLowerEdgeAndTheLastItsUpperToo) {
  const io::Column z{"z", io::Reals{0, 1, 1.5, 2, 3, NAN}};
  const Bins bins(z, {0, 1, 2});
  EXPECT_EQ(bins.rows, (std::vector<std::vector<Index>>{{0}, {1, 2, 3}}));
  EXPECT_EQ(bins.outside, 2);
  EXPECT_EQ(Bins(z, {2}).rows, (std::vector<std::vector<Index>>{{0, 1}, {2, 3, 4}}));
  EXPECT_EQ(Bins({"z", io::Reals{7, 7, 7}}, {}).rows.size(), 1U);
  EXPECT_EQ(Bins({"survey", io::Texts{"b", "", "a", "b"}}, {}).rows,
            (std::vector<std::vector<Index>>{{2}, {0, 3}}));
  for (const io::Reals& edges : {io::Reals{2, 1}, {0.5}, {0, INFINITY}, {0, NAN}, {101}}) {
    EXPECT_TRUE(fails_with("`bins` must", [&] { return Bins(z, edges); }));
  }
}

}  // namespace
}  // namespace vqmorph::test
