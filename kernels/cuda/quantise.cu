// The fused quantiser: distances, the least of them and the look-up in one pass, with no
// rows x codebook matrix in memory.
#include "kernels/cuda/device.cuh"

namespace vqmorph::cuda {
namespace {

constexpr int kRows = kThreads / kWarp;
constexpr int kDims = 64;
constexpr int kShortDims = 8;

/// For short vectors. A thread owns a latent, which stays in its registers, and a warp's threads
/// all read the same number of the codebook at once.
__global__ void quantise_short_kernel(Quantise op, int size) {
  const Index row = thread_in_grid();
  if (row >= op.codes.size) {
    return;
  }
  const int dim = static_cast<int>(op.dim);
  float latent[kShortDims];
  for (int d = 0; d < kShortDims; ++d) {
    latent[d] = d < dim ? load(op.latents, row * dim + d) : 0;
  }
  float least = 0;
  int nearest = 0;
  for (int code = 0; code < size; ++code) {
    float distance = 0;
    for (int d = 0; d < kShortDims; ++d) {
      if (d < dim) {
        const float difference = latent[d] - op.codebook.data[code * dim + d];
        distance += difference * difference;
      }
    }
    // Taking code 0 outright lets a NaN latent reach the loss, with a code that is in range.
    if (code == 0 || distance < least) {
      least = distance;
      nearest = code;
    }
  }
  for (int d = 0; d < dim; ++d) {
    store(op.quantised, row * dim + d, op.codebook.data[nearest * dim + d]);
  }
  op.codes.data[row] = static_cast<Code>(nearest);
  op.errors.data[row] = least;
}

/// Gives every lane the least distance, and its lowest code. A lane with no code has `size`.
__device__ void warp_argmin(float& least, int& nearest, int size) {
  for (int offset = kWarp / 2; offset > 0; offset /= 2) {
    const float other_least = __shfl_xor_sync(kAllLanes, least, offset);
    const int other = __shfl_xor_sync(kAllLanes, nearest, offset);
    // Written so that NaN distances tie, and the code stays in range.
    const bool no_worse = !(other_least > least);
    if (other < size && (nearest == size || other_least < least || (no_worse && other < nearest))) {
      least = other_least;
      nearest = other;
    }
  }
}

/// For long vectors. A warp owns a latent, and its lanes share out the codebook.
__global__ void quantise_long_kernel(Quantise op, int size) {
  // The extra column puts the vectors that a warp's lanes read in different banks.
  __shared__ float vectors[kWarp][kDims + 1];
  __shared__ float latents[kRows][kDims];
  const auto lane = static_cast<int>(threadIdx.x % kWarp);
  const int warp = thread_in_block() / kWarp;
  const Index row = Index{block_in_grid()} * kRows + warp;
  const bool live = row < op.codes.size;  // Idle warps still load tiles and meet the barriers.

  float least = 0;
  int nearest = size;
  for (int first_code = 0; first_code < size; first_code += kWarp) {
    float distance = 0;
    for (int first_dim = 0; first_dim < op.dim; first_dim += kDims) {
      __syncthreads();
      for (int i = thread_in_block(); i < kWarp * kDims; i += kThreads) {
        const int code = first_code + i / kDims;
        const int d = first_dim + i % kDims;
        vectors[i / kDims][i % kDims] =
            code < size && d < op.dim ? op.codebook.data[code * op.dim + d] : 0;
      }
      for (int i = lane; i < kDims; i += kWarp) {
        const int d = first_dim + i;
        latents[warp][i] = live && d < op.dim ? load(op.latents, row * op.dim + d) : 0;
      }
      __syncthreads();
      for (int i = 0; i < kDims && first_dim + i < op.dim; ++i) {
        const float difference = latents[warp][i] - vectors[lane][i];
        distance += difference * difference;
      }
    }
    const int code = first_code + lane;
    if (code < size && (nearest == size || distance < least)) {
      least = distance;
      nearest = code;
    }
  }

  warp_argmin(least, nearest, size);
  if (!live) {
    return;
  }
  for (int d = lane; d < op.dim; d += kWarp) {
    store(op.quantised, row * op.dim + d, op.codebook.data[nearest * op.dim + d]);
  }
  if (lane == 0) {
    op.codes.data[row] = static_cast<Code>(nearest);
    op.errors.data[row] = least;
  }
}

}  // namespace

Operation plan(Context& context, const Quantise& op) {
  const bool is_short = op.dim <= kShortDims;
  return
      [op, kernel = is_short ? quantise_short_kernel : quantise_long_kernel,
       blocks = blocks_for(op.codes.size, is_short ? kThreads : kRows), stream = context.stream()] {
        launch(kernel, blocks, kThreads, stream, op, static_cast<int>(op.codebook.size / op.dim));
      };
}

}  // namespace vqmorph::cuda
