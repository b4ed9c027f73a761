// One warp a galaxy, as a team of galaxy/plane.hpp. A warp needs no shared memory for its sums, and
// idles only 31 lanes where the work is serial, as in the watershed. The planes are in global
// memory, and the thousands of warps in flight hide its latency.
#include "kernels/cuda/device.cuh"
#include "kernels/galaxy/standardise.hpp"
#include "kernels/galaxy/structure.hpp"

namespace vqmorph::cuda {
namespace {

struct Warp {
  static constexpr int kLanes = kWarp;

  __device__ static int lane() { return thread_in_block(); }
  __device__ static void sync() { __syncwarp(); }

  template <class T>
  __device__ static T total(T value) {
    return warp_reduce(value, [](T a, T b) { return a + b; });
  }

  __device__ static float most(float value) {
    return warp_reduce(value, [](float a, float b) { return fmaxf(a, b); });
  }

  __device__ static int before(int value) {
    int lower = 0;
    for (int distance = 1; distance < kLanes; distance *= 2) {
      const int other = __shfl_xor_sync(kAllLanes, value, distance);
      lower += (lane() & distance) != 0 ? other : 0;
      value += other;
    }
    return lower;
  }

  template <class Visit>
  __device__ static void each(int count, Visit visit) {
    for (int i = lane(); i < count; i += kLanes) {
      visit(i);
    }
  }

  template <class Visit>
  __device__ static void pixels(galaxy::Rect rect, Visit visit) {
    sync();
    for (int y = rect.top; y < rect.bottom; ++y) {
      each(rect.right - rect.left, [&](int i) { visit(y, rect.left + i); });
    }
    sync();
  }

  template <class Terms>
  __device__ static auto sum(galaxy::Rect rect, Terms terms) {
    using Sums = decltype(terms(0, 0));
    Sums sums{};
    pixels(rect, [&](int y, int x) {
      const Sums own = terms(y, x);
      VQ_UNROLL for (std::size_t k = 0; k < std::tuple_size_v<Sums>; ++k) { sums[k] += own[k]; }
    });
    VQ_UNROLL for (std::size_t k = 0; k < std::tuple_size_v<Sums>; ++k) {
      sums[k] = total(sums[k]);
    }
    return sums;
  }
};

__device__ void process(galaxy::Scratch scratch, const Standardise& op, Index number) {
  const Findings found = galaxy::standardise(Warp(), scratch, op, number);
  galaxy::once(Warp(), [&] { op.findings.data[number] = found; });
}

__device__ void process(galaxy::Scratch scratch, const Measure& op, Index number) {
  const Structure found = galaxy::measure(Warp(), scratch, op, number);
  galaxy::once(Warp(), [&] { op.structures.data[number] = found; });
}

template <class Op>
__global__ void galaxies_kernel(Op op, std::byte* workspace, Index bytes_each) {
  for (Index number = block_in_grid(); number < op.images.size; number += gridDim.x) {
    process(galaxy::Scratch(workspace + block_in_grid() * bytes_each), op, number);
  }
}

template <class Op>
Operation plan_galaxies(Context& context, const Op& op, Index bytes) {
  constexpr Index kMaxWorkspace = Index{2} << 30;
  const Index each = round_up(bytes, 256);
  const Index warps = std::min(op.images.size, std::max<Index>(kMaxWorkspace / each, 1));
  return [&context, op, each, warps] {
    if (warps > 0) {
      auto* workspace = static_cast<std::byte*>(context.workspace(warps * each));
      launch(galaxies_kernel<Op>, blocks_for(warps, 1), kWarp, context.stream(), op, workspace,
             each);
    }
  };
}

}  // namespace

Operation plan(Context& context, const Standardise& op) {
  return plan_galaxies(context, op, galaxy::scratch_bytes(op));
}

Operation plan(Context& context, const Measure& op) {
  return plan_galaxies(context, op, galaxy::scratch_bytes(op, Warp::kLanes));
}

}  // namespace vqmorph::cuda
