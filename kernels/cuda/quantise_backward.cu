#include <algorithm>

#include "kernels/cuda/device.cuh"
#include "kernels/quantiser_math.hpp"
#include "kernels/shared_math.hpp"

namespace vqmorph::cuda {
namespace {

/// Of number i, whose vector has `e` there, from the gradient that has come through the quantiser.
__device__ void write_latent_gradient(const StraightThrough& op, Index i, float e, float through) {
  const float factor =
      2 * op.commitment * op.state.data->loss_scale / static_cast<float>(op.latents.size);
  store(op.latent_gradient, i,
        through + factor * (load(op.latents, i) - e) +
            (op.add.data != nullptr ? load(op.add, i) : 0));
}

__global__ void straight_through_kernel(StraightThrough op) {
  const int i = thread_in_grid();
  const int dim = static_cast<int>(op.dim);
  if (i < op.latents.size) {
    write_latent_gradient(op, i, op.codebook.data[op.codes.data[i / dim] * dim + i % dim],
                          load(op.quantised_gradient, i));
  }
}

/// One warp a latent.
__global__ void rotation_kernel(StraightThrough op) {
  const Index row = thread_in_grid() / kWarp;
  if (row >= op.codes.size) {
    return;
  }
  const int lane = thread_in_block() % kWarp;
  const Index first = row * op.dim;
  const float* vector = op.codebook.data + op.codes.data[row] * op.dim;
  const RotationTrick trick([&](auto term) {
    float sum = 0;
    for (int d = lane; d < op.dim; d += kWarp) {
      sum += term(load(op.latents, first + d), vector[d], load(op.quantised_gradient, first + d));
    }
    return warp_sum(sum);
  });
  for (int d = lane; d < op.dim; d += kWarp) {
    write_latent_gradient(
        op, first + d, vector[d],
        trick(load(op.latents, first + d), vector[d], load(op.quantised_gradient, first + d)));
  }
}

/// The codebook's sums without atomics: each block adds up one code's latents among one share of
/// the rows, and a second kernel adds the shares in order.
struct Shares {
  Index count;
  Index rows;
  float* sums;  ///< codebook x shares x dim
  int* counts;  ///< codebook x shares
};

__global__ void share_sums_kernel(LearnCodebook op, Shares shares) {
  const Index code = blockIdx.x;
  const Index slot = code * shares.count + blockIdx.y;
  const auto first = static_cast<int>(blockIdx.y * shares.rows);
  const auto last =
      static_cast<int>(first + shares.rows < op.codes.size ? first + shares.rows : op.codes.size);
  const int width = op.dim < kThreads ? static_cast<int>(op.dim) : kThreads;
  for (int start = 0; start < op.dim; start += width) {
    const float sum = block_column_sum(width, first, last, [&](int row, int column) {
      const int d = start + column;
      return d < op.dim && op.codes.data[row] == code
                 ? load(op.latents, row * op.dim + d) - op.codebook.data[code * op.dim + d]
                 : 0;
    });
    if (const int d = start + thread_in_block(); thread_in_block() < width && d < op.dim) {
      shares.sums[slot * op.dim + d] = sum;
    }
  }
  int count = 0;
  for (int row = first + thread_in_block(); row < last; row += kThreads) {
    count += static_cast<int>(op.codes.data[row] == code);
  }
  count = block_sum(count);
  if (thread_in_block() == 0) {
    shares.counts[slot] = count;
  }
}

__global__ void learn_codebook_kernel(LearnCodebook op, Shares shares) {
  __shared__ float rate;
  const Index code = blockIdx.x;
  const bool ema = op.ema_counts.data != nullptr;
  if (thread_in_block() == 0) {
    int count = 0;
    for (Index share = 0; share < shares.count; ++share) {
      count += shares.counts[code * shares.count + share];
    }
    op.counts.data[code] = count;
    rate = ema ? ema_rate(op.ema_counts.data[code], count, op.ema_decay) : 0;
  }
  __syncthreads();
  const float factor = -2 * op.state.data->loss_scale / static_cast<float>(op.latents.size);
  for (int d = thread_in_block(); d < op.dim; d += kThreads) {
    float sum = 0;
    for (Index share = 0; share < shares.count; ++share) {
      sum += shares.sums[(code * shares.count + share) * op.dim + d];
    }
    op.gradient.data[code * op.dim + d] = ema ? 0 : factor * sum;
    if (ema) {
      op.codebook.data[code * op.dim + d] += rate * sum;
    }
    if (op.revive && op.counts.data[code] == 0) {
      op.codebook.data[code * op.dim + d] = load(op.latents, revival_row(op, code) * op.dim + d);
    }
  }
}

}  // namespace

Operation plan(Context& context, const StraightThrough& op) {
  return op.rotation ? launcher(context, rotation_kernel, blocks_for(op.codes.size * kWarp), op)
                     : launcher(context, straight_through_kernel, blocks_for(op.latents.size), op);
}

Operation plan(Context& context, const LearnCodebook& op) {
  // About a thousand blocks fill the largest GPU; a share of under 4,096 numbers is not worth one.
  const Index size = op.counts.size;
  const Index count = std::min(ceil_div(1024, size), ceil_div(op.latents.size, 4096));
  return [op, size, count, sums = context.scratch<float>(size * count * op.dim),
          counts = context.scratch<int>(size * count), stream = context.stream()] {
    const Shares shares{count, ceil_div(op.codes.size, count), sums.get(), counts.get()};
    launch(share_sums_kernel, dim3(blocks_for(size, 1), blocks_for(count, 1)), kThreads, stream, op,
           shares);
    launch(learn_codebook_kernel, blocks_for(size, 1), kThreads, stream, op, shares);
  };
}

}  // namespace vqmorph::cuda
