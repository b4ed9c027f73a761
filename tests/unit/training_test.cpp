#include <gtest/gtest.h>

#include <numeric>
#include <set>

#include "kernels/cpu/backend.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/stamps.hpp"
#include "vq/outline.hpp"
#include "vq/trainer.hpp"

namespace vqmorph::test {
namespace {

TrainResult train(const std::vector<float>& stamps, const TrainConfig& config) {
  const std::unique_ptr<Backend> backend = make_cpu_backend();
  return Trainer(*backend, {stamps}, kSmallNetwork, with_losses(config), Dtype::kF32).run([](auto) {
  });
}

TEST(Architecture, HasThePapersParameters) {
  EXPECT_EQ(count_parameters(initial_weights(paper().network, 0)), 1'184'193);
  EXPECT_EQ(Outline(paper().network).latents, (MapShape{8, 64}));
}

TEST(Architecture, TheCaeNarrowsTo24NumbersAndBack) {
  const NetworkConfig cae = cae_of(128);
  EXPECT_EQ(Outline(cae).latents.count(), 24);
  // Each half has the same weights: five convolutions and three dense layers.
  constexpr Index kWeights =
      64 * 128 + 49 * 128 * 64 + 9 * (64 * 32 + 32 * 16 + 16 * 8) + 32 * 64 + 64 * 32 + 32 * 24;
  constexpr Index kBiases = (248 + 120) + (128 + 241);
  EXPECT_EQ(count_parameters(initial_weights(cae, 0)), 2 * kWeights + kBiases);
}

TEST(Split, HoldsOutATenthAndNamesTheLeastThatWillDo) {
  const Split split = split_galaxies(3000, {});
  EXPECT_EQ(split.validation.size(), 300U);
  std::set<int> all(split.training.begin(), split.training.end());
  all.insert(split.validation.begin(), split.validation.end());
  EXPECT_EQ(split.training.size(), 2700U);
  EXPECT_EQ(all.size(), 3000U);
  EXPECT_EQ(split_galaxies(36, {}).training.size(), 32U);
  EXPECT_TRUE(fails_with("need 36", [] { split_galaxies(35, {}); }));
}

TEST(ModelSelection, KeepsOnlyWhatImprovesBothInTheLastSixth) {
  ModelSelection selection({}, 1000);
  EXPECT_FALSE(selection.offer({5000, 1e-9, 0.9}));
  EXPECT_TRUE(selection.offer({5050, 5e-4, 0.3}));
  EXPECT_FALSE(selection.offer({5100, 4e-4, 0.29}));
  EXPECT_FALSE(selection.offer({5150, 6e-4, 0.4}));
  EXPECT_TRUE(selection.offer({5200, 4.9e-4, 0.31}));
  EXPECT_EQ(selection.best().step, 5200);
}

TEST(ModelSelection, GoesByErrorAloneWhileThePenaltyIsOff) {
  for (const std::optional<Index> start : {std::optional<Index>(), std::optional<Index>(6000)}) {
    ModelSelection selection({}, start);
    EXPECT_TRUE(selection.offer({5050, 5e-4, 0.3}));
    EXPECT_TRUE(selection.offer({5100, 4e-4, 0.1}));
  }
}

TEST(ModelSelection, ChecksAlwaysAdvanceAndEndOnTheLastStep) {
  for (const Index steps : {1, 2, 7, 50, 119, 241, 6000, 99991}) {
    const ModelSelection selection({.schedule = {.steps = steps}}, 1000);
    Index step = 0;
    while (step < steps) {
      ASSERT_GT(selection.next_check(step), step);
      step = selection.next_check(step);
    }
    EXPECT_EQ(step, steps);
  }
}

TEST(Loss, AddsThePenaltyFromItsStart) {
  const std::unique_ptr<Backend> backend = make_cpu_backend();
  const auto loss_of = [&](Index step, const TrainConfig& config) {
    // The latents' error, the pixels', and the silhouette.
    return TrainingStep(*backend, kSmallNetwork, with_losses(config),
                        initial_weights(kSmallNetwork, 0), Dtype::kF32, 2)
        .loss_of({.terms = {4, 0.5, 0.25}}, step);
  };
  EXPECT_DOUBLE_EQ(loss_of(999, {}), 0.25 + 1.25 * 4);
  EXPECT_DOUBLE_EQ(loss_of(1000, {}), 0.25 + 1.25 * 4 + 0.1 * 0.75);
  EXPECT_DOUBLE_EQ(loss_of(0, {.losses = {.ema = true}}), 0.25 + 0.25 * 4);
}

TEST(Training, BeatsTheMeanPixelAndReturnsTheSelectedModel) {
  const std::vector<float> stamps = simulated_stamps(60);
  for (const bool ema : {false, true}) {
    const TrainConfig config{.schedule = {.steps = 300, .batch = 8, .learning_rate = 1e-3},
                             .losses = {.ema = ema}};
    const TrainResult result = train(stamps, config);
    EXPECT_LT(result.validation.mse,
              0.5 * pixel_variance(stamps, {}, split_galaxies(60, config).validation));
    EXPECT_GT(result.selected.step, 250);
    EXPECT_EQ(static_cast<float>(result.validation.mse),
              result.history[result.selected.step - 1].validation_mse);
  }
}

TEST(Training, ThePenaltyMovesTheWeightsOnlyWhenGivenAGradient) {
  const std::vector<float> stamps = simulated_stamps(20);
  TrainConfig config{.schedule = {.steps = 30, .batch = 8, .learning_rate = 1e-3},
                     .losses = {.lambda = 0, .silhouette_start = 0, .ema = true}};
  const Weights without = train(stamps, config).weights;
  config.losses.lambda = 100;
  EXPECT_TRUE(train(stamps, config).weights == without);
  config.losses.silhouette_gradient = true;
  EXPECT_FALSE(train(stamps, config).weights == without);
}

TEST(Training, SurvivesIdenticalImages) {
  const std::vector<float> one = simulated_stamps(1);
  std::vector<float> stamps;
  for (int i = 0; i < 10; ++i) {
    stamps.insert(stamps.end(), one.begin(), one.end());
  }
  const TrainResult result =
      train(stamps, {.schedule = {.steps = 5, .batch = 8},
                     .losses = {.silhouette_start = 0, .silhouette_gradient = true}});
  EXPECT_EQ(result.selected.silhouette, 0);
}

TEST(Training, OnlyTheDefaultRecipeRevivesACollapsedCodebook) {
  const std::vector<float> stamps = simulated_stamps(12);
  const std::unique_ptr<Backend> backend = make_cpu_backend();
  for (const NetworkConfig& network : {kSmallNetwork, kSmallContrastive}) {
    for (const bool ema : {false, true}) {
      TrainConfig config = network.view_side > 0 ? contrast() : paper();
      config.schedule.steps = 5;
      config.schedule.batch = 8;
      config.losses.ema = ema;
      Trainer trainer(*backend, {stamps}, network, config, Dtype::kF32);
      Snapshot collapsed = trainer.snapshot();
      std::vector<float>& codebook =
          std::ranges::find(collapsed.weights, "codebook", &NamedArray::name)->values;
      std::fill(codebook.begin() + network.code_dim, codebook.end(), 1000.F);
      trainer.restore(collapsed);
      const TrainResult result = trainer.run([](auto) {});
      EXPECT_EQ(result.history.front().record.codes_used, 1);
      EXPECT_EQ(result.history.back().record.codes_used, network.view_side > 0 ? 16 : 1) << ema;
    }
  }
}

TEST(Training, StopsWhenTheLossIsNoLongerANumber) {
  EXPECT_TRUE(fails_with("the loss became", [] {
    train(simulated_stamps(10), {.schedule = {.steps = 50, .batch = 4, .learning_rate = 1e30}});
  }));
}

TEST(Training, WithNoWeightTheSilhouetteIsMeasuredOnlyWithTheValidation) {
  const std::vector<float> stamps = simulated_stamps(20);
  TrainConfig config{.schedule = {.steps = 30, .batch = 8, .learning_rate = 1e-3}};
  const TrainResult every = train(stamps, config);
  config.losses.lambda = 0;
  const TrainResult some = train(stamps, config);
  double sum = 0;
  double count = 0;
  for (Index step = 0; step < config.schedule.steps; ++step) {
    const HistoryRow& row = some.history[step];
    EXPECT_EQ(row.loss, every.history[step].loss);
    EXPECT_EQ(std::isnan(row.record.silhouette), !row.validation_mse);
    if (row.validation_mse && step < some.selected.step) {
      EXPECT_EQ(row.record.silhouette, every.history[step].record.silhouette);
      sum += row.record.silhouette;
      ++count;
    }
  }
  EXPECT_LT(count, 15);
  EXPECT_DOUBLE_EQ(some.selected.silhouette, sum / count);
}

}  // namespace
}  // namespace vqmorph::test
