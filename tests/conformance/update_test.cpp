#include <limits>
#include <numeric>

#include "tests/conformance/fixture.hpp"

namespace vqmorph::test {
namespace {

TEST_P(Conformance, AdamFollowsTheTextbookUnderALossScale) {
  constexpr Index kCount = 2501;
  Numbers weights = draw(kCount);
  Numbers mean(kCount);
  Numbers variance(kCount);
  Adam op{floats(weights), {}, floats(mean), floats(variance), tensor(kCount), 0.1F, true, {}};
  for (const int updates : {0, 1, 2, 5000}) {
    const Numbers scaled = draw(kCount);
    op.gradients = floats(scaled);
    op.state = state({.step = 7000, .updates = updates, .loss_scale = 64});
    backend().run(op);
    for (Index i = 0; i < kCount; ++i) {
      const double gradient = scaled[i] / 64;
      mean[i] = 0.9 * mean[i] + 0.1 * gradient;
      variance[i] = 0.999 * variance[i] + 0.001 * gradient * gradient;
      weights[i] -= 0.1 * mean[i] / (1 - std::pow(0.9, updates + 1)) /
                    (std::sqrt(variance[i] / (1 - std::pow(0.999, updates + 1))) + 1e-8);
    }
    EXPECT_TRUE(close(read(op.weights), weights, 1e-5));
    EXPECT_TRUE(close(read(op.mean), mean, 1e-5));
    EXPECT_TRUE(close(read(op.variance), variance, 1e-5));
    EXPECT_TRUE(close(read(op.rounded), weights, rounding()));
  }
}

TEST_P(Conformance, AnnealingWarmsUpAndFallsAsACosine) {
  for (const auto& [step, share] :
       {std::pair{0, 0.05}, {9, 0.5}, {250, 0.853553}, {500, 0.5}, {900, 0.0244717}}) {
    const Adam op{floats({0}), floats({1}), floats({0}),           floats({0}), {},
                  2,           false,       state({.step = step}), 1000};
    backend().run(op);
    EXPECT_NEAR(read(op.weights)[0], -2 * share, 1e-5) << step;
  }
}

TEST_P(Conformance, WeightDecayShrinksOnlyWeightsThatHaveHadAGradient) {
  const Adam op{floats({2, 2, 2}),
                floats({1, 0, 0}),
                floats({0, 0, 0}),
                floats({0, 1, 0}),
                {},
                0.1F,
                false,
                state({}),
                0,
                3};
  backend().run(op);
  EXPECT_TRUE(close(read(op.weights), {1.3, 1.4, 2}, 1e-6));
}

TEST_P(Conformance, AdamSkipsAStepWhoseGradientsOverflowed) {
  constexpr Index kCount = 1500;
  const Numbers weights = draw(kCount);
  Numbers gradients = draw(kCount);
  gradients.back() = std::numeric_limits<double>::infinity();
  const Adam op{floats(weights),
                floats(gradients),
                floats(Numbers(kCount)),
                floats(Numbers(kCount)),
                {},
                0.1F,
                true,
                state({})};
  backend().run(op);
  EXPECT_TRUE(close(read(op.weights), weights, 0));
  EXPECT_TRUE(close(read(op.mean), Numbers(kCount), 0));
  EXPECT_EQ(read(op.state)[0].overflow, 1);
}

TEST_P(Conformance, EndStepRecordsTheBatchAndAdvancesTheState) {
  const Numbers image_errors = draw(300);
  const Numbers latent_errors = draw(800);
  std::vector<Code> codes(800);
  std::fill_n(codes.begin(), 200, 7);
  std::fill_n(codes.rbegin(), 200, kMaxCodebook - 1);
  EndStep op{{floats(image_errors), 1200},
             {floats(latent_errors), 4000},
             input(codes),
             kMaxCodebook,
             floats({0.5}),
             {},
             true,
             output<StepRecord>(3)};
  op.terms.front() = {floats({1, 2}), 4};
  op.terms.back() = {floats({3}), 2};
  const auto after = [&](const TrainState& before) {
    op.state = state(before);
    backend().run(op);
    const TrainState s = read(op.state)[0];
    return std::tuple(s.step, s.updates, s.overflow, s.clean_steps, s.loss_scale);
  };
  EXPECT_EQ(after({2, 1, 0, 5, 8}), std::tuple(3, 2, 0, 6, 8.F));
  EXPECT_EQ(after({2, 1, 1, 5, 8}), std::tuple(3, 1, 0, 0, 4.F));
  EXPECT_EQ(after({2, 1, 0, 999, 8}), std::tuple(3, 2, 0, 0, 16.F));
  op.scale_loss = false;
  EXPECT_EQ(after({2, 1, 0, 999, 1}), std::tuple(3, 2, 0, 999, 1.F));

  const StepRecord record = read(op.history)[2];
  EXPECT_NEAR(record.error, std::reduce(image_errors.begin(), image_errors.end()) / 1200, 1e-7);
  EXPECT_NEAR(record.latent_error, std::reduce(latent_errors.begin(), latent_errors.end()) / 4000,
              1e-7);
  EXPECT_NEAR(record.perplexity, std::pow(2, 1.5), 1e-5);
  EXPECT_EQ(record.codes_used, 3);
  EXPECT_EQ(record.silhouette, 0.5);
  EXPECT_EQ(record.terms, (std::array<float, kMaxTerms>{0.75, 0, 0, 0, 0, 0, 0, 1.5}));
}

}  // namespace
}  // namespace vqmorph::test
