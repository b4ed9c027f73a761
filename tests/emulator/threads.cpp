#include "tests/emulator/threads.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>
#include <numeric>
#include <span>
#include <vector>

#include "base/random.hpp"
#include "tests/emulator/fiber.hpp"

uint3 threadIdx;
uint3 blockIdx;
dim3 blockDim;
dim3 gridDim;

namespace vqmorph::emulator {
namespace {

constexpr unsigned kWarp = 32;
constexpr unsigned kMaxThreads = 1024;

enum class Wait : std::uint8_t { kForWarp, kForBlock, kExited };

struct Thread {
  Fiber* fiber = nullptr;
  Wait wait = Wait::kExited;
  int site = 0;
  std::uint64_t offered = 0;
  int partner = 0;
  std::uint64_t received = 0;
};

std::array<Thread, kMaxThreads> threads;
const std::function<void()>* kernel = nullptr;
Order current_order = Order::kForward;
Random shuffler(1);

std::vector<unsigned> in_order(unsigned count) {
  std::vector<unsigned> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  if (current_order == Order::kReverse) {
    std::ranges::reverse(numbers);
  } else if (current_order == Order::kShuffled) {
    shuffler.shuffle(numbers);
  }
  return numbers;
}

void wait_at(Wait wait, int site) {
  Thread& thread = threads[threadIdx.x];
  thread.wait = wait;
  thread.site = site;
  thread.fiber->yield();
}

void resume(unsigned number) {
  threadIdx = {number, 0, 0};
  Thread& thread = threads[number];
  if (thread.fiber == nullptr) {
    thread.fiber = new Fiber([] {
      (*kernel)();
      wait_at(Wait::kExited, 0);
    });
  }
  thread.fiber->resume();
}

Wait common_wait(std::span<const Thread> group) {
  for (const Thread& thread : group) {
    if (thread.wait != group[0].wait || thread.site != group[0].site) {
      fault("divergent barrier: not every thread reaches it");
    }
  }
  return group[0].wait;
}

/// Runs a warp through its own exchanges, up to the block's next barrier.
void run_warp(unsigned warp, const std::vector<unsigned>& lane_order) {
  const std::span lanes(&threads[std::size_t{warp} * kWarp], kWarp);
  while (true) {
    for (const unsigned lane : lane_order) {
      resume(warp * kWarp + lane);
    }
    if (common_wait(lanes) != Wait::kForWarp) {
      return;
    }
    for (unsigned lane = 0; lane < kWarp; ++lane) {
      lanes[lane].received = lanes[lane ^ lanes[lane].partner].offered;
    }
  }
}

}  // namespace

void set_order(Order order) { current_order = order; }

void fault(const char* message) {
  std::cerr << "emulated GPU: " << message << '\n';
  std::abort();
}

void run_grid(dim3 grid, dim3 block, const std::function<void()>& thread) {
  if (block.x == 0 || block.x > kMaxThreads || grid.x == 0 || grid.y == 0 || grid.y > 65535) {
    fault("invalid launch configuration");
  }
  if (block.x % kWarp != 0 || block.y * block.z * grid.z != 1) {
    fault("only flat grids of one-dimensional blocks of whole warps are emulated");
  }
  gridDim = grid;
  blockDim = block;
  kernel = &thread;
  for (const unsigned number : in_order(grid.x * grid.y)) {
    blockIdx = {number % grid.x, number / grid.x, 0};
    for (Wait wait = Wait::kForBlock; wait != Wait::kExited;) {
      const std::vector<unsigned> lane_order = in_order(kWarp);
      for (const unsigned warp : in_order(block.x / kWarp)) {
        run_warp(warp, lane_order);
      }
      wait = common_wait(std::span(threads).first(block.x));
    }
  }
  kernel = nullptr;
}

void block_barrier(int site) { wait_at(Wait::kForBlock, site); }

std::uint64_t warp_exchange(int site, std::uint64_t value, int lanes) {
  Thread& thread = threads[threadIdx.x];
  thread.offered = value;
  thread.partner = lanes;
  wait_at(Wait::kForWarp, site);
  return thread.received;
}

}  // namespace vqmorph::emulator
