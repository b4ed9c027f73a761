// The real cuDNN finalises an execution plan with no GPU, given a description of one. It has
// taken such descriptions since version 9.8.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <ostream>
#include <set>
#include <tuple>

#include "kernels/cuda/cudnn_plan.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/shapes.hpp"
#include "tests/support/stamps.hpp"
#include "tests/support/wrapped_backend.hpp"
#include "vq/encoder.hpp"
#include "vq/outline.hpp"
#include "vq/training_step.hpp"

namespace vqmorph::cuda {
namespace {

#if CUDNN_VERSION >= 90800
struct Card {
  int architecture;
  Dtype type;

  friend std::ostream& operator<<(std::ostream& out, const Card& card) {
    return out << "sm_" << card.architecture << '_' << name_of(card.type);
  }
};

/// Roughly an RTX 2080 Ti or an H100, in the form in which cuDNN serialises a device.
PlanTarget describe_card(int architecture) {
  const bool hopper = architecture == 90;
  const std::string text = nlohmann::json{{"deviceVer", architecture * 10},
                                          {"multiProcessorCount", hopper ? 132 : 68},
                                          {"warpSize", 32},
                                          {"maxSharedMemoryPerBlock", 49152},
                                          {"maxSharedMemoryPerBlockOptin", hopper ? 232448 : 65536},
                                          {"reservedSharedMemoryPerBlock", hopper ? 1024 : 0},
                                          {"maxRegistersPerSM", 65536},
                                          {"maxCtasPerSM", hopper ? 32 : 16},
                                          {"maxThreadsPerBlock", 1024},
                                          {"maxThreadsPerSM", hopper ? 2048 : 1024},
                                          {"regsPerBlock", 65536},
                                          {"totalGlobalMem", Index{hopper ? 80 : 11} << 30},
                                          {"smClockRateKHz", 1600000},
                                          {"l2CacheSize", hopper ? 52428800 : 5767168},
                                          {"maxBlockSize", {1024, 1024, 64}},
                                          {"memClockRateKHz", 7000000},
                                          {"maxGridSize", {2147483647, 65535, 65535}},
                                          {"supportCoopLaunch", 1},
                                          {"pciDeviceId", 0},
                                          {"isTccDriver", 0},
                                          {"cudaDeviceId", 0},
                                          {"driverVer", CUDART_VERSION},
                                          {"deviceName", "described"}}
                               .dump();
  const Descriptor card =
      Descriptor(CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR)
          .set(CUDNN_ATTR_DEVICEPROP_JSON_REPRESENTATION, std::vector(text.begin(), text.end()))
          .finalize();
  return [card](Descriptor& descriptor) {
    if (descriptor.type() == CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR) {
      descriptor.set(CUDNN_ATTR_ENGINEHEUR_DEVICEPROP, card);
    } else if (descriptor.type() == CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR) {
      descriptor.set(CUDNN_ATTR_EXECUTION_PLAN_DEVICEPROP, card);
    }
  };
}

ConvProblem plan_convolution(const PlanTarget& card, const ConvProblem& problem) {
  return cuda::plan_convolution(card, problem, [](const ConvPlan&) {});
}

bool is_for_cudnn(const ConvShape& shape) {
  return !shape.is_of_image() && !shape.is_matrix_product();
}

/// What the model would hand to cuDNN, learnt by building it.
std::set<ConvProblem> problems_of(const NetworkConfig& network, Index batch, Dtype type) {
  std::set<ConvProblem> problems;
  test::WrappedBackend backend([&](Backend& /*cpu*/, const OperationSpec& spec) -> Operation {
    if (const auto* op = std::get_if<Convolve>(&spec)) {
      problems.insert(problem_of(*op));
    } else if (const auto* learn = std::get_if<WeightGradient>(&spec)) {
      problems.insert(problem_of(*learn));
    }
    return [] {};
  });
  const TrainConfig config = test::with_losses({.schedule = {.batch = batch}}, "cae");
  const Weights weights = initial_weights(network, 0);
  const TrainingStep model(backend, network, config, weights, type, 1);
  if (network.taught()) {
    const TrainingStep teacher(backend, network, config, weights, type, 1, true);
    Encoder encoder(backend, network, weights);
    encoder.pass(encoder.batch());
  }
  std::erase_if(problems, [](const ConvProblem& problem) { return !is_for_cudnn(problem.shape); });
  return problems;
}

std::string describe(const ConvProblem& p) {
  return fmt::format("pass {} at {}x{}, {} to {} channels, kernel {}", static_cast<int>(p.pass),
                     p.shape.size, p.shape.size, p.shape.channels, p.shape.filters, p.shape.kernel);
}

class CudnnPlans : public testing::TestWithParam<Card> {};

TEST_P(CudnnPlans, FinaliseForEveryPassOfThePapersNetworkWithItsFusions) {
  const PlanTarget card = describe_card(GetParam().architecture);
  const std::set<ConvProblem> problems = problems_of(test::paper().network, 32, GetParam().type);
  for (const ConvProblem& problem : problems) {
    EXPECT_TRUE(plan_convolution(card, problem) == problem) << describe(problem);
  }
  // Three passes of five shapes, and two plain forward passes for the transposed layers.
  EXPECT_EQ(problems.size(), 17U);
}

TEST_P(CudnnPlans, FinaliseForTheContrastRecipe) {
  const PlanTarget card = describe_card(GetParam().architecture);
  for (const ConvProblem& problem :
       problems_of(test::contrast().network, test::contrast().schedule.batch, GetParam().type)) {
    EXPECT_NO_THROW(plan_convolution(card, problem)) << describe(problem);
  }
}

TEST_P(CudnnPlans, FinaliseForTeachingTrainingAndEncodingInTheDefaultRecipe) {
  const PlanTarget card = describe_card(GetParam().architecture);
  for (const ConvProblem& problem : problems_of(default_recipe().network, 96, GetParam().type)) {
    EXPECT_NO_THROW(plan_convolution(card, problem)) << describe(problem);
  }
}

TEST_P(CudnnPlans, FinaliseForTheExampleWithAttention) {
  const PlanTarget card = describe_card(GetParam().architecture);
  for (const ConvProblem& problem :
       problems_of(test::example("attention").network, 32, GetParam().type)) {
    EXPECT_NO_THROW(plan_convolution(card, problem)) << describe(problem);
  }
}

TEST_P(CudnnPlans, FinaliseForTheCae) {
  const PlanTarget card = describe_card(GetParam().architecture);
  for (const ConvProblem& problem : problems_of(test::cae_of(128), 32, GetParam().type)) {
    EXPECT_NO_THROW(plan_convolution(card, problem)) << describe(problem);
  }
}

TEST_P(CudnnPlans, FinaliseForAwkwardWidths) {
  const PlanTarget card = describe_card(GetParam().architecture);
  for (const ConvProblem& problem : problems_of(test::paper_of(21, 3, 2, 5), 7, GetParam().type)) {
    EXPECT_NO_THROW(plan_convolution(card, problem)) << describe(problem);
  }
}

TEST_P(CudnnPlans, FinaliseForTheShapesOfTheConformanceSuite) {
  const PlanTarget card = describe_card(GetParam().architecture);
  for (const ConvShape& shape : test::awkward_shapes()) {
    for (const ConvPass pass :
         {ConvPass::kForward, ConvPass::kBackwardData, ConvPass::kBackwardWeights}) {
      const ConvProblem problem{shape, GetParam().type, pass};
      if (is_for_cudnn(shape)) {
        EXPECT_NO_THROW(plan_convolution(card, problem)) << describe(problem);
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(For, CudnnPlans,
                         testing::Values(Card{75, Dtype::kF32}, Card{75, Dtype::kF16},
                                         Card{90, Dtype::kF32}, Card{90, Dtype::kF16},
                                         Card{90, Dtype::kBf16}),
                         testing::PrintToStringParamName());

#endif

TEST(VendorLibraries, LoadWithEverySymbol) {
  EXPECT_EQ(cudnn().version() / 10000, CUDNN_MAJOR);
  EXPECT_NE(cublas().error_string(CUBLAS_STATUS_SUCCESS), nullptr);
}

TEST(VendorLibraries, AnErrorCarriesCudnnsOwnMessage) {
  EXPECT_TRUE(test::fails_with("CUDNN_STATUS_BAD_PARAM (",
                               [] { Descriptor(CUDNN_BACKEND_TENSOR_DESCRIPTOR).finalize(); }));
}

}  // namespace
}  // namespace vqmorph::cuda
