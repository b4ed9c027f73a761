// The emulator must catch the faults that it is there for.
#include <gtest/gtest.h>

#include <numeric>
#include <vector>

#include "kernels/cuda/device.cuh"

namespace vqmorph::cuda {
namespace {

using emulator::Order;

enum class Barrier : std::uint8_t { kNone, kOfWarp, kOfBlock };

/// Each thread reads what the one `distance` before it wrote.
__global__ void pass_along_kernel(int* values, int distance, Barrier barrier) {
  __shared__ int box[kThreads];
  const int i = thread_in_block();
  box[i] = values[i];
  if (barrier == Barrier::kOfBlock) {
    __syncthreads();
  } else if (barrier == Barrier::kOfWarp) {
    __syncwarp();
  }
  values[i] = box[i % (2 * distance) < distance ? i : i - distance];
}

__global__ void divergent_kernel() {
  if (thread_in_block() < 40) {
    __syncthreads();
  }
}

__global__ void shared_overrun_kernel(int* out) {
  __shared__ int box[kThreads];
  box[thread_in_block() + *out] = 1;
  *out = box[0];
}

__global__ void misaligned_kernel(Tensor values) {
  store_quad(Tensor{static_cast<float*>(values.data) + 1, 4}, 0, {});
}

bool right_in_every_order(int distance, Barrier barrier) {
  static int fresh = 0;
  const Context context({});
  bool right = true;
  for (const Order order : {Order::kForward, Order::kReverse, Order::kShuffled}) {
    emulator::set_order(order);
    std::vector<int> values(kThreads);
    std::iota(values.begin(), values.end(), fresh += 1000);
    launch(pass_along_kernel, 1, kThreads, context.stream(), values.data(), distance, barrier);
    right = right && values[distance] == fresh;
  }
  return right;
}

TEST(Emulator, ExposesAMissingSyncthreads) {
  EXPECT_TRUE(right_in_every_order(kWarp, Barrier::kOfBlock));
  EXPECT_FALSE(right_in_every_order(kWarp, Barrier::kOfWarp));
}

TEST(Emulator, ExposesAMissingSyncwarp) {
  EXPECT_TRUE(right_in_every_order(1, Barrier::kOfWarp));
  EXPECT_FALSE(right_in_every_order(1, Barrier::kNone));
}

TEST(EmulatorDeathTest, StopsAtDivergenceOverrunsAndMisalignment) {
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  const Context context({});
  const Scratch<int> few = context.scratch<int>(kThreads - 1);
  int offset = 1;  // NOLINT(misc-const-correctness): the kernel takes its address.
  EXPECT_DEATH(launch(divergent_kernel, 1, kThreads, context.stream()), "divergent barrier");
  EXPECT_DEATH(
      launch(pass_along_kernel, 1, kThreads, context.stream(), few.get(), 1, Barrier::kOfBlock),
      "heap-buffer-overflow");
  emulator::set_order(Order::kReverse);
  EXPECT_DEATH(launch(shared_overrun_kernel, 1, kThreads, context.stream(), &offset),
               "out of bounds|global-buffer-overflow");
  EXPECT_DEATH(launch(misaligned_kernel, 1, kThreads, context.stream(), Tensor{few.get(), 100}),
               "misaligned");
}

}  // namespace
}  // namespace vqmorph::cuda
