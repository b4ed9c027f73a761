// The start-up check, with the CPU standing for a healthy GPU and for spoilt ones.
#include "vq/self_check.hpp"

#include <gtest/gtest.h>

#include <set>

#include "pipeline/encoding/preparing_check.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/recipes.hpp"
#include "tests/support/stamps.hpp"
#include "tests/support/wrapped_backend.hpp"
#include "vq/encoder.hpp"
#include "vq/outline.hpp"
#include "vq/trainer.hpp"

namespace vqmorph::test {
namespace {

struct Model {
  NetworkConfig network;
  TrainConfig training;
};

const Model kPaper{kSmallNetwork, with_losses({.schedule = {.batch = 8},
                                               .losses = {.silhouette_gradient = true}})};
const Model kContrast{kSmallContrastive, {{.batch = 8}, contrast().losses}};
const Model kAutoencoder{cae_of(16), with_losses({.schedule = {.batch = 4}}, "cae")};

Model model_of(const Recipe& recipe) {
  return {recipe.network, static_cast<const TrainConfig&>(recipe)};
}

void check(const Model& model, Dtype type, const WrappedBackend::Planner& planner) {
  WrappedBackend device(planner);
  check_training(device, model.network, model.training, type);
}

TEST(StartUpCheck, CatchesAnyOneKindOfOperationThatDoesNothing) {
  const std::vector<std::pair<Model, std::vector<OperationSpec>>> cases{
      {kPaper,
       {Shuffle{}, Gather{}, Convolve{}, WeightGradient{}, BiasGradient{}, Quantise{},
        StraightThrough{}, LearnCodebook{}, PixelLoss{}, Silhouette{}, SilhouetteGradient{}, Adam{},
        EndStep{}}},
      {kContrast, {Views{}, RingPool{}, Centre{}, Normalise{}, NtXent{}, Silhouette{}}},
      {kAutoencoder, {Pool{}, Upsample{}}},
      {model_of(every_layer("{type: fsq, levels: [3, 4, 5]}")),
       {Activate{}, Concatenate{}, NormaliseChannels{}, Attend{}, QuantiseScalars{}}},
      {model_of(every_layer("{type: residual, stages: 2}")), {AddStage{}}}};
  for (const auto& [model, kinds] : cases) {
    for (const OperationSpec& kind : kinds) {
      const auto idle = [&](Backend& cpu, const OperationSpec& spec) {
        return spec.index() == kind.index() ? chain({}) : cpu.plan(spec);
      };
      EXPECT_TRUE(
          fails_with("disagrees with the CPU", [&, &m = model] { check(m, Dtype::kBf16, idle); }))
          << "operation " << kind.index();
    }
  }
}

TEST(StartUpCheck, CatchesStampsOrMeasurementsThatAreNotMade) {
  for (const auto& [kind, said] :
       {std::pair<OperationSpec, const char*>(Standardise{}, "the stamps"),
        {Measure{}, "concentration"}}) {
    WrappedBackend idle([index = kind.index()](Backend& cpu, const OperationSpec& spec) {
      return spec.index() == index ? chain({}) : cpu.plan(spec);
    });
    EXPECT_TRUE(fails_with(said, [&] { check_preparing(idle, default_recipe()); }));
  }
}

TEST(StartUpCheck, CoversTeachingAndATaughtModel) {
  TrainConfig config = default_recipe();
  config.schedule.batch = 4;
  WrappedBackend healthy([](Backend& cpu, const OperationSpec& spec) { return cpu.plan(spec); });
  EXPECT_NO_THROW(check_training(healthy, kSmallTaught, config, Dtype::kBf16, true));
  WrappedBackend faulty([](Backend& cpu, OperationSpec spec) {
    if (auto* op = std::get_if<Convolve>(&spec)) {
      op->epilogue.gate = {};
      op->epilogue.add = op->input.size == op->output.size ? op->epilogue.add : Tensor();
    }
    return cpu.plan(spec);
  });
  EXPECT_TRUE(fails_with(
      "input_gradient", [&] { check_training(faulty, kSmallTaught, config, Dtype::kBf16, true); }));
  EXPECT_TRUE(fails_with("encoder.projection", [&] { check_encoding(faulty, kSmallTaught); }));
}

TEST(StartUpCheck, NamesTheOneOperationThatIsSlightlyWrong) {
  const auto without_last_bias = [](Backend& cpu, OperationSpec spec) {
    if (auto* op = std::get_if<Convolve>(&spec); op != nullptr && op->epilogue.bias.size == 1) {
      op->epilogue.bias = {};
    }
    return cpu.plan(spec);
  };
  EXPECT_TRUE(fails_with("decoder.up3/forward is out by",
                         [&] { check(kPaper, Dtype::kBf16, without_last_bias); }));
  const auto never_rounding = [](Backend& cpu, OperationSpec spec) {
    if (auto* op = std::get_if<Adam>(&spec)) {
      op->rounded = {};
    }
    return cpu.plan(spec);
  };
  EXPECT_TRUE(fails_with("the rounded copy", [&] { check(kPaper, Dtype::kBf16, never_rounding); }));
}

TEST(StartUpCheck, PassesTheDeepestNetworksInBf16) {
  const std::unique_ptr<Backend> cpu = make_cpu_backend();
  EXPECT_NO_THROW(check_training(*cpu, cae_of(128), recipe_named("cae"), Dtype::kBf16));
  EXPECT_NO_THROW(
      check_training(*cpu, paper_of(128, 32, kMaxResidualBlocks, 64), paper(), Dtype::kBf16));
}

TEST(StartUpCheck, PlansEveryConvolutionThatTheRunWill) {
  std::set<std::tuple<ConvShape, bool, Dtype>> planned;
  WrappedBackend device([&](Backend& cpu, const OperationSpec& spec) {
    if (const auto* op = std::get_if<Convolve>(&spec)) {
      planned.emplace(op->shape, op->transposed, op->weights.type);
    }
    return cpu.plan(spec);
  });
  check_training(device, contrast().network, contrast(), Dtype::kBf16);
  check_encoding(device, contrast().network);
  const auto checked = std::exchange(planned, {});
  const std::vector<float> stamps = simulated_stamps(110);
  const Trainer trainer(device, {stamps}, contrast().network, contrast(), Dtype::kBf16);
  CodeMatrix codes;
  Encoder(device, contrast().network, initial_weights(contrast().network, 0))
      .encode({stamps}, codes);
  EXPECT_TRUE(planned == checked);
}

TEST(StartUpCheck, CatchesAFaultThatOnlyTheEncoderMeets) {
  WrappedBackend device([](Backend& cpu, OperationSpec spec) {
    if (auto* op = std::get_if<Views>(&spec); op != nullptr && !op->state) {
      op->local_contrast.field = 1;
    }
    return cpu.plan(spec);
  });
  EXPECT_NO_THROW(check_training(device, kContrast.network, kContrast.training, Dtype::kF32));
  EXPECT_TRUE(fails_with("batch/views", [&] { check_encoding(device, kContrast.network); }));
}

}  // namespace
}  // namespace vqmorph::test
