// The CUDA back end's choices, streams and start-up faults.
#include <gtest/gtest.h>

#include "kernels/cuda/backend.hpp"
#include "kernels/select.hpp"
#include "tests/emulator/cudnn_node.hpp"
#include "tests/emulator/defects.hpp"
#include "tests/emulator/stream.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/stamps.hpp"
#include "tests/support/wrapped_backend.hpp"
#include "vq/self_check.hpp"
#include "vq/trainer.hpp"

namespace vqmorph {
namespace {

using emulator::ScopedDefect;

TEST(EmulatedDevice, AWaitInsideARecordedSequenceFails) {
  const std::unique_ptr<Backend> backend = make_cuda_backend();
  const Operation replay = backend->record([&] { backend->synchronize(); });
  replay();
  EXPECT_TRUE(test::fails_with("cudaStreamSynchronize", replay));
  EXPECT_NO_THROW(backend->synchronize());
}

TEST(EmulatedDevice, AutoTakesTheGpuFromTuringOnAndSaysWhy) {
  emulator::set_architecture(75);
  EXPECT_EQ(select_backend(Device::kAuto).backend->fastest_type(), Dtype::kF16);
  EXPECT_EQ(select_backend(Device::kCpu).backend->name(), "cpu");
  emulator::set_architecture(70);
  const DeviceChoice old = select_backend(Device::kAuto);
  EXPECT_EQ(old.backend->name(), "cpu");
  EXPECT_TRUE(test::contains(old.reason, "older than sm_75"));
  EXPECT_TRUE(test::fails_with("older than sm_75", [] { select_backend(Device::kCuda); }));
  emulator::set_architecture(86);
  EXPECT_EQ(select_backend(Device::kAuto).backend->fastest_type(), Dtype::kBf16);
}

/// Three layers, each of which doubles its input into the next array.
class Forks : public testing::Test {
 protected:
  [[nodiscard]] Pointwise doubling(Index from) const {
    const Tensor input = as_tensor(values.slice(4 * from, 4));
    return {input, as_tensor(values.slice(4 * from + 4, 4)), {.add = input}};
  }

  float replayed(const Operation& sequence) {
    const Operation replay = backend->record(sequence);
    replay();
    backend->upload(values, std::vector<float>(16, 1));
    replay();
    return backend->download(values).back();
  }

  std::unique_ptr<Backend> backend = make_cuda_backend();
  Arena arena{*backend};
  View<float> values = arena.zeros<float>(16);
  std::unique_ptr<Fork> fork = backend->make_fork();
  Operation first = backend->plan(doubling(0));
  Operation forked = fork->plan(doubling(1));
  Operation join = fork->plan_join();
  Operation last = backend->plan(doubling(2));
};

TEST_F(Forks, FollowEarlierWorkAndAreDoneAtTheJoin) {
  EXPECT_EQ(replayed(chain({first, forked, join, last})), 8);
}

TEST_F(Forks, TheEmulatorExposesALateJoinAndAMissingOne) {
  EXPECT_EQ(replayed(chain({first, forked, last, join})), 2);
  EXPECT_TRUE(test::fails_with("cudaStreamEndCapture", [&] { replayed(chain({first, forked})); }));
}

TEST(EmulatedDevice, AStepIsAtMostSeventyLaunches) {
  const ScopedDefect only_count("idle");
  const std::vector<float> stamps = test::simulated_stamps(110);
  const auto count = [&](const NetworkConfig& network, const TrainConfig& training) {
    const std::unique_ptr<Backend> backend = make_cuda_backend();
    const Trainer trainer(*backend, {stamps}, network, training, Dtype::kBf16);
    const Index launches = backend->count_launches(trainer.step()).value_or(0);
    return std::pair(launches, emulator::longest_chain());
  };
  EXPECT_EQ(count(test::paper().network, test::paper()), std::pair(Index{70}, 55));
  EXPECT_EQ(count(test::contrast().network, test::contrast()), std::pair(Index{55}, 48));
  EXPECT_EQ(count(default_recipe().network, default_recipe()), std::pair(Index{60}, 56));
}

TEST(EmulatedDevice, TeachesTrainsAndEncodesATaughtModelAsTheCpuDoes) {
  const std::unique_ptr<Backend> gpu = make_cuda_backend();
  const TrainConfig config{{.batch = 4}, default_recipe().losses};
  EXPECT_NO_THROW(check_training(*gpu, test::kSmallTaught, config, Dtype::kBf16, true));
  EXPECT_NO_THROW(check_training(*gpu, test::kSmallTaught, config, Dtype::kF16));
  NetworkConfig one_view = test::kSmallTaught;  // The emulator is slow.
  one_view.views = 1;
  EXPECT_NO_THROW(check_encoding(*gpu, one_view));
}

void start_up(Backend& gpu) {
  check_training(gpu, test::kSmallContrastive, {{.batch = 4}, test::contrast().losses},
                 gpu.fastest_type());
}

TEST(EmulatedDevice, APlanThatFailsWhenExecutedGivesWayToTheNext) {
  start_up(*make_cuda_backend());
  EXPECT_EQ(emulator::latest_engine(), 1);
  const ScopedDefect defect("best-engine");
  EXPECT_EQ(select_backend(Device::kAuto, start_up).reason, "a usable GPU was found");
  EXPECT_EQ(emulator::latest_engine(), 2);
}

TEST(EmulatedDevice, AnyFaultAtStartUpIsNamedAndAutoTakesTheCpu) {
  for (const auto& [name, cause] :
       {std::pair("cudnn-handle", "cudnnCreate failed: an emulated error (the driver is too old)"),
        std::pair("cublas-handle", "cublasCreate failed"),
        std::pair("launch", "no kernel image is available"),
        std::pair("idle", "disagrees with the CPU"),
        std::pair("nondeterministic", "none of cuDNN's 9 engines for the forward pass of a 4x4"),
        std::pair("finalize", "(a library of engines is broken)"),
        std::pair("every-engine", "(engine 1 could not launch); and at the last try")}) {
    const ScopedDefect defect(name);
    const DeviceChoice selection = select_backend(Device::kAuto, start_up);
    EXPECT_EQ(selection.backend->name(), "cpu");
    EXPECT_TRUE(test::contains(selection.reason, cause));
    EXPECT_TRUE(test::fails_with(cause, [] { select_backend(Device::kCuda, start_up); }));
  }
}

TEST(EmulatedDevice, TheStartUpCheckLowersALossScaleThatOverflows) {
  const NetworkConfig deep = test::paper_of(8, 4, 16, 4);
  float final_scale = 0;
  test::WrappedBackend watched(
      [&](Backend& inner, const OperationSpec& spec) {
        const auto* end = std::get_if<EndStep>(&spec);
        return end == nullptr ? inner.plan(spec)
                              : chain({inner.plan(spec), [&, state = end->state] {
                                         final_scale = inner.download(state)[0].loss_scale;
                                       }});
      },
      make_cuda_backend());
  EXPECT_NO_THROW(
      check_training(watched, deep, test::with_losses({.schedule = {.batch = 1}}), Dtype::kF16));
  EXPECT_EQ(final_scale, 256);
  EXPECT_NO_THROW(check_training(
      watched, deep, test::with_losses({.schedule = {.batch = 1}, .losses = {.commitment = 2e4}}),
      Dtype::kF16));
  EXPECT_LT(final_scale, 256);
}

}  // namespace
}  // namespace vqmorph
