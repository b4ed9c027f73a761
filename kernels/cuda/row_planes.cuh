// A band of galaxies' bit planes in shared memory, from which the Hamming kernels broadcast them.
#pragma once

#include "kernels/cuda/device.cuh"

namespace vqmorph::cuda {

inline constexpr int kMaxPlanes = 4 * 16;  // 255 positions of 16-bit codes.

/// The block loads the galaxies from `first`, with zeros for those from `last` on. The caller must
/// then wait at a barrier.
template <int kRows>
__device__ void load_row_planes(const BitPlanes& codes, Index first, Index last,
                                std::uint64_t (&row_planes)[kMaxPlanes][kRows]) {
  for (int i = thread_in_block(); i < codes.words * codes.bits * kRows; i += kThreads) {
    const int plane = i / kRows;
    const Index galaxy = first + i % kRows;
    row_planes[plane][i % kRows] =
        galaxy < last ? codes.planes.data[plane * codes.stride + galaxy] : 0;
  }
}

}  // namespace vqmorph::cuda
