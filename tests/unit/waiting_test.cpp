#include "base/waiting.hpp"

#include <gtest/gtest.h>
#include <omp.h>

#include <filesystem>
#include <thread>

#include "pipeline/compute.hpp"

namespace vqmorph {
namespace {

Index threads_alive() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

TEST(Waiting, ThreadsSleepWhileTheCoresAreCrowdedAndNoneIsLeftBehind) {
  const int cores = omp_get_num_procs();
  if (cores < 2) {
    GTEST_SKIP() << "one core has no idle threads";
  }
  const Index before = threads_alive();
  {
    std::vector<std::jthread> crowd(std::size_t{3} * cores);
    for (std::jthread& thread : crowd) {
      thread = std::jthread([](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
        }
      });
    }
    const ScopedThreads all(cores);
    for (const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(300);
         std::chrono::steady_clock::now() < end;) {
      adapt_waiting();
    }
    EXPECT_FALSE(worth_threads(1000));
    EXPECT_TRUE(worth_threads(100'000'000));
    const ScopedThreads one(1);
    EXPECT_TRUE(worth_threads(1000)) << "one thread needs no sleeping team";
  }
  // OpenMP's threads end a moment after their leader.
  for (int tries = 0; tries < 500 && threads_alive() > before; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  EXPECT_LE(threads_alive(), before);
}

}  // namespace
}  // namespace vqmorph
