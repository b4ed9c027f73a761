// Runs a kernel's threads as fibers, one at a time. Each runs as far ahead of the others as the
// barriers let it, so a missing barrier gives a wrong result in at least one of the orders. What it
// cannot show is a missing atomic, or speed.
#pragma once

#include <vector_types.h>

#include <cstdint>
#include <functional>

// NOLINTBEGIN(readability-identifier-naming): CUDA's own names.
extern uint3 threadIdx;
extern uint3 blockIdx;
extern dim3 blockDim;
extern dim3 gridDim;
// NOLINTEND(readability-identifier-naming)

namespace vqmorph::emulator {

/// Of blocks, of the warps in a block and of the lanes in a warp.
enum class Order : std::uint8_t { kForward, kReverse, kShuffled };

void set_order(Order order);

/// Aborts with the message: an exception cannot leave a fiber.
[[noreturn]] void fault(const char* message);

void run_grid(dim3 grid, dim3 block, const std::function<void()>& thread);

/// `site` tells one barrier from another: all threads must reach the same.
void block_barrier(int site);
/// Waits for the warp, then gives the value of the lane whose number is ours XOR `lanes`.
std::uint64_t warp_exchange(int site, std::uint64_t value, int lanes);

}  // namespace vqmorph::emulator
