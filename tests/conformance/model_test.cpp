#include <numeric>

#include "tests/conformance/fixture.hpp"
#include "tests/conformance/reference_model.hpp"
#include "tests/support/recipes.hpp"
#include "tests/support/stamps.hpp"
#include "vq/encoder.hpp"
#include "vq/outline.hpp"
#include "vq/quantisers/codebook.hpp"
#include "vq/self_check.hpp"
#include "vq/trainer.hpp"

namespace vqmorph::test {
namespace {

/// With biases, so that no ReLU sits exactly on its kink.
Weights lively_weights(const NetworkConfig& network, Random& random) {
  Weights weights = initial_weights(network, 4);
  for (NamedArray& array : weights) {
    for (float& value : array.values) {
      value = static_cast<float>(array.shape.size() == 1 ? random.uniform(0.01, 0.1) : 1.5 * value);
    }
  }
  return weights;
}

/// In 16 bits, rounding flips ReLUs and the winners of pooling, and can change a deep layer's
/// gradient by its whole length. So those types are checked an operation at a time, against the
/// fp32 that is checked here: see TheStartUpCheckPasses.
void expect_gradients(const Weights& gradients, reference::Model& plain,
                      const std::function<double()>& loss, Dtype type, Random& random) {
  if (type != Dtype::kF32) {
    return;
  }
  for (const NamedArray& gradient : gradients) {
    // The slope along a random direction tests every element of the array at once.
    Numbers& values = plain.values.at(gradient.name);
    const Numbers start = values;
    const Numbers direction = random_numbers(std::ssize(values), random);
    Numbers distance{0};
    const double expected = derivative(distance, 0, [&] {
      for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = start[i] + 0.01 * distance[0] * direction[i];
      }
      return loss() / 0.01;
    });
    values = start;
    const Numbers found(gradient.values.begin(), gradient.values.end());
    const double length = std::sqrt(reference::dot(found, found));
    EXPECT_NEAR(reference::dot(found, direction), expected, 2e-3 * length) << gradient.name;
  }
}

TEST_P(Conformance, WholeModelMatchesTheReferenceAndFiniteDifferences) {
  constexpr Index kBatch = 2;
  constexpr double kVariance = 0.5;
  const Weights weights = lively_weights(kSmallNetwork, random());
  const Numbers images = draw(kBatch * kStampPixels);
  const TrainConfig config = with_losses({.schedule = {.steps = 1, .batch = kBatch}});
  const TrainingStep model(backend(), kSmallNetwork, config, weights, type(), kVariance);
  backend().upload(model.trace.batch.stamps, std::vector<float>(images.begin(), images.end()));
  model.forward();
  model.backward();
  const Weights gradients = model.parameters.gradients();
  model.update();

  reference::Model plain(weights, kBatch);
  const std::vector<Code> codes = read(model.trace.quantised->codes);
  const auto vectors = [&] {
    return reference::look_up(codes, plain.values.at(std::string(kCodebook)),
                              kSmallNetwork.code_dim);
  };
  const Numbers held_latents = plain.encode(images);
  const Numbers held_vectors = vectors();
  EXPECT_TRUE(close(read(model.trace.latents->tensor), held_latents, 5 * rounding()));
  EXPECT_TRUE(close(read(model.trace.objective.output->tensor), plain.decode(held_vectors),
                    5 * rounding()));

  // What is behind a stop-gradient is held at its present value.
  const auto loss = [&] {
    const Numbers latents = plain.encode(images);
    Numbers through = latents;
    for (std::size_t i = 0; i < through.size(); ++i) {
      through[i] += held_vectors[i] - held_latents[i];
    }
    return reference::mean_squared_difference(plain.decode(through), images) / kVariance +
           reference::mean_squared_difference(held_latents, vectors()) +
           0.25 * reference::mean_squared_difference(latents, held_vectors);
  };
  EXPECT_NEAR(model.loss_of(read(model.history)[0], 0) / loss(), 1, 5 * rounding());

  expect_gradients(gradients, plain, loss, type(), random());
}

TEST_P(Conformance, WholeCaeModelMatchesTheReferenceAndFiniteDifferences) {
  constexpr Index kBatch = 2;
  const NetworkConfig network = cae_of(32);
  const Weights weights = lively_weights(network, random());
  std::vector<float> pixels(kBatch * kStampPixels);
  std::ranges::generate(pixels, [&] { return std::pow(random().uniform(), 4); });
  const Numbers images(pixels.begin(), pixels.end());
  const TrainConfig config = with_losses({.schedule = {.steps = 1, .batch = kBatch}}, "cae");
  const TrainingStep model(backend(), network, config, weights, type(), 0.5);
  backend().upload(model.trace.batch.stamps, pixels);
  chain({model.forward, model.backward, model.update})();

  reference::Model plain(weights, kBatch);
  const auto loss = [&] {
    return reference::cross_entropy(plain.cae(images), images) / (kBatch * kStampPixels);
  };
  const Numbers exact = plain.cae(images);
  const std::vector<float> found = read(model.trace.objective.output->tensor);
  EXPECT_NEAR(model.loss_of(read(model.history)[0], 0) / loss(), 1, 5 * rounding());
  if (type() == Dtype::kF32) {
    EXPECT_TRUE(close(found, exact, 5 * rounding()));
  } else {
    // These sixteen layers magnify rounding: in double precision, merely storing them in bf16 moves
    // a pixel by up to a tenth of the brightest. The back end must not stray much further.
    const Numbers rounded = reference::Model(weights, kBatch, type()).cae(images);
    EXPECT_LT(reference::mean_squared_difference({found.begin(), found.end()}, exact),
              9 * reference::mean_squared_difference(rounded, exact));
  }
  expect_gradients(model.parameters.gradients(), plain, loss, type(), random());
}

TEST_P(Conformance, WholeContrastiveModelMatchesTheReferenceAndFiniteDifferences) {
  constexpr Index kRows = 4;
  constexpr double kVariance = 0.5;
  const Weights weights = lively_weights(kSmallContrastive, random());
  const std::vector<float> stamps = simulated_stamps(kRows, &kContrastStamps);
  const Numbers images(stamps.begin(), stamps.end());
  TrainConfig config = contrast();
  config.schedule.batch = kRows / 2;
  const TrainingStep model(backend(), kSmallContrastive, config, weights, type(), kVariance);
  backend().upload(model.trace.batch.stamps, stamps);
  const Views again{model.trace.batch.stamps,
                    kStampSize,
                    1,
                    32,
                    kSmallContrastive.local_contrast,
                    tensor(kRows * 32 * 32),
                    config.losses.augmentation,
                    hash_combine(config.seed, "views"),
                    model.tape.state};
  backend().run(again);
  const std::vector<float> drawn = read(again.views);
  const Numbers views(drawn.begin(), drawn.end());
  chain({model.forward, model.backward, model.update})();

  reference::Model plain(weights, kRows);
  const std::vector<Code> codes = read(model.trace.quantised->codes);
  const auto vectors = [&] {
    return reference::look_up(codes, plain.values.at(std::string(kCodebook)), 4);
  };
  const Numbers held_latents = plain.embed(views);
  const Numbers held_vectors = vectors();
  EXPECT_TRUE(close(read(model.trace.latents->tensor), held_latents, 10 * rounding()));
  const auto loss = [&] {
    const Numbers latents = plain.embed(views);
    Numbers through = latents;
    for (std::size_t i = 0; i < through.size(); ++i) {
      through[i] += held_vectors[i] - held_latents[i];
    }
    const Numbers pairs = reference::pair_losses(plain.head(through), kRows, 0.1);
    return reference::mean_squared_difference(plain.redraw(through), images) / kVariance +
           std::reduce(pairs.begin(), pairs.end()) / kRows +
           reference::mean_squared_difference(held_latents, vectors()) +
           0.25 * reference::mean_squared_difference(latents, held_vectors);
  };
  EXPECT_NEAR(model.loss_of(read(model.history)[0], 0) / loss(), 1, 5 * rounding());

  Weights gradients = model.parameters.gradients();
  EXPECT_EQ(std::erase_if(gradients,
                          [](const NamedArray& array) {
                            return array.name.starts_with("encoder.projection") &&
                                   std::ranges::count(array.values, 0) == std::ssize(array.values);
                          }),
            2U);
  expect_gradients(gradients, plain, loss, type(), random());
}

TEST_P(Conformance, AMirroredStampHasTheSameContrastiveCode) {
  if (emulated()) {
    GTEST_SKIP() << "256 views take the emulator too long";
  }
  std::vector<float> stamps = simulated_stamps(4, &kContrastStamps);
  Weights weights = lively_weights(kSmallContrastive, random());
  Encoder::centre(backend(), kSmallContrastive, weights, {stamps}, std::array{0, 1, 2, 3});
  Encoder encoder(backend(), kSmallContrastive, weights);
  CodeMatrix codes;
  encoder.encode({stamps}, codes);
  for (auto row = stamps.begin(); row != stamps.end(); row += kStampSize) {
    std::reverse(row, row + kStampSize);
  }
  encoder.encode({stamps}, codes);
  for (Index i = 0; i < 4; ++i) {
    EXPECT_LE(mismatches(codes, i, i + 4), 1);
    EXPECT_GT(mismatches(codes, i, (i + 1) % 4), 20);
  }
}

TEST_P(Conformance, TrainingLearnsAndRepeatsBitForBit) {
  // Negatives, whose bright sky a network starts to draw within a few steps.
  std::vector<float> stamps = simulated_stamps(12, &kContrastStamps);
  std::ranges::for_each(stamps, [](float& pixel) { pixel = 1 - pixel; });
  const auto train = [&](std::uint64_t seed, double rate = 1e-2) {
    const TrainConfig config =
        with_losses({.schedule = {.steps = emulated() ? 5 : 20, .batch = 4, .learning_rate = rate},
                     .seed = seed});
    return Trainer(backend(), {stamps}, kSmallNetwork, config, type()).run([](auto) {});
  };
  const TrainResult first = train(1);
  EXPECT_TRUE(first.weights == train(1).weights);
  EXPECT_TRUE(emulated() || first.weights != train(2).weights);
  const TrainResult frozen = train(1, 0);
  EXPECT_LT(first.validation.mse, 0.9 * frozen.validation.mse);
}

TEST_P(Conformance, ARestoredSnapshotGoesOnBitForBit) {
  const std::vector<float> stamps = simulated_stamps(6);
  const TrainConfig config =
      with_losses({.schedule = {.steps = 3, .batch = 4}, .losses = {.ema = true}});
  Trainer whole(backend(), {stamps}, kSmallNetwork, config, type());
  std::vector<Snapshot> snapshots;
  const TrainResult expected = whole.run([&](auto) { snapshots.push_back(whole.snapshot()); });
  Trainer resumed(backend(), {stamps}, kSmallNetwork, config, type());
  resumed.restore(snapshots.front());
  Index first_report = 0;
  const TrainResult found = resumed.run(
      [&](auto history) { first_report = first_report > 0 ? first_report : std::ssize(history); });
  EXPECT_EQ(first_report, 2);
  EXPECT_TRUE(found.weights == expected.weights);
}

TEST_P(Conformance, ARecordedStepEqualsThePlainOne) {
  const std::vector<float> stamps = simulated_stamps(8);
  const TrainConfig config =
      with_losses({.schedule = {.steps = 3, .batch = 4},
                   .losses = {.silhouette_start = 2, .silhouette_gradient = true, .ema = true}});
  const Trainer plain(backend(), {stamps}, kSmallNetwork, config, type());
  const Trainer recorded(backend(), {stamps}, kSmallNetwork, config, type());
  const Operation replay = backend().record(recorded.step());
  for (Index step = 0; step < config.schedule.steps; ++step) {
    plain.step()();
    replay();
  }
  EXPECT_TRUE(plain.model().parameters.weights() == recorded.model().parameters.weights());
  EXPECT_EQ(read(recorded.model().tape.state)[0].step, config.schedule.steps);
}

TEST_P(Conformance, ACodeDoesNotDependOnItsPlaceInTheBatch) {
  const std::vector<float> stamps = simulated_stamps(backend().encoding_batch() + 2);
  Encoder encoder(backend(), kSmallNetwork, lively_weights(kSmallNetwork, random()));
  CodeMatrix all;
  encoder.encode({stamps}, all);
  CodeMatrix last;
  encoder.encode({std::span(stamps).last(3 * kStampPixels)}, last);
  ASSERT_EQ(all.rows(), backend().encoding_batch() + 2);
  EXPECT_EQ(last, all.select(std::vector{all.rows() - 3, all.rows() - 2, all.rows() - 1}));
}

TEST_P(Conformance, TheStartUpCheckPasses) {
  const auto check = [&](const NetworkConfig& network, const TrainConfig& training) {
    EXPECT_NO_THROW(check_training(backend(), network, training, type()));
  };
  if (emulated()) {
    check(kSmallNetwork, with_losses({.schedule = {.batch = 4}}));
    check(kSmallContrastive, {{.batch = 4}, contrast().losses});
    check(cae_of(8), with_losses({.schedule = {.batch = 1}}, "cae"));
    return;
  }
  check(paper().network, paper());
  check(contrast().network, contrast());
  check(cae_of(128), with_losses({.schedule = {.batch = 4}}, "cae"));
  EXPECT_NO_THROW(check_encoding(backend(), paper().network));
  EXPECT_NO_THROW(check_encoding(backend(), contrast().network));
  for (const char* name : kExamples) {
    const Recipe recipe = example(name);
    check(recipe.network, recipe);
    EXPECT_NO_THROW(check_encoding(backend(), recipe.network)) << name;
  }
}

TEST_P(Conformance, AllKindsOfLayerAndQuantiserPassTheStartUpCheck) {
  for (const char* quantiser : kEveryQuantiser) {
    const Recipe recipe = every_layer(quantiser);
    EXPECT_NO_THROW(check_training(backend(), recipe.network, recipe, type())) << quantiser;
  }
  EXPECT_NO_THROW(check_encoding(backend(), every_layer(kEveryQuantiser[0]).network));
}

}  // namespace
}  // namespace vqmorph::test
