// The fused quantiser: distances, the least of them and the look-up in one pass, with no
// rows x codebook matrix in memory. A warp owns a latent, and its lanes share out the codebook.
#include "kernels/cuda/device.cuh"

namespace vqmorph::cuda {
namespace {

constexpr int kRows = kThreads / kWarp;
constexpr int kDims = 64;

__global__ void quantise_kernel(Quantise op, int size) {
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
      for (int i = 0; i < kDims; ++i) {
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
  return [op, stream = context.stream()] {
    launch(quantise_kernel, blocks_for(op.codes.size, kRows), kThreads, stream, op,
           static_cast<int>(op.codebook.size / op.dim));
  };
}

}  // namespace vqmorph::cuda
