// What the kernels share: thread numbering, typed loads and stores, and block-wide reductions.
#pragma once

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/plans.hpp"

namespace vqmorph::cuda {

inline constexpr int kWarp = 32;
inline constexpr int kThreads = 256;
inline constexpr unsigned kAllLanes = 0xffffffffU;

/// Enough blocks for `count` items.
inline unsigned blocks_for(Index count, Index per_block = kThreads) {
  require_32_bit_indices(count);
  return static_cast<unsigned>(ceil_div(count, per_block));
}

__device__ inline int thread_in_block() { return static_cast<int>(threadIdx.x); }
__device__ inline int block_in_grid() { return static_cast<int>(blockIdx.x); }
__device__ inline int thread_in_grid() {
  return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
}

/// Calls `use` with the tensor's typed pointer. Every thread takes the same branch, so it is free.
template <class Use>
__device__ auto with_pointer(Tensor tensor, Use use) {
  if (tensor.type == Dtype::kBf16) {
    return use(static_cast<__nv_bfloat16*>(tensor.data));
  }
  if (tensor.type == Dtype::kF16) {
    return use(static_cast<__half*>(tensor.data));
  }
  return use(static_cast<float*>(tensor.data));
}

__device__ inline float load(Tensor tensor, Index i) {
  return with_pointer(tensor, [i](auto* data) { return static_cast<float>(data[i]); });
}

__device__ inline void store(Tensor tensor, Index i, float value) {
  with_pointer(tensor, [=](auto* data) { data[i] = value; });
}

/// Four neighbours, moved by one instruction: two-byte accesses cannot fill the memory bus.
template <class T>
struct alignas(4 * sizeof(T)) Quad {
  T at[4];
};

/// Fast if `first` is a multiple of four. Past the tensor's end the values are 0.
__device__ inline Quad<float> load_quad(Tensor tensor, int first) {
  return with_pointer(tensor, [=]<class T>(T* data) {
    Quad<float> result{};
    if (first % 4 == 0 && first + 4 <= tensor.size) {
      const Quad<T> quad = *reinterpret_cast<const Quad<T>*>(data + first);
      for (int j = 0; j < 4; ++j) {
        result.at[j] = static_cast<float>(quad.at[j]);
      }
    } else {
      for (int j = 0; j < 4; ++j) {
        result.at[j] = first + j < tensor.size ? static_cast<float>(data[first + j]) : 0;
      }
    }
    return result;
  });
}

__device__ inline void store_quad(Tensor tensor, int first, Quad<float> values) {
  with_pointer(tensor, [=]<class T>(T* data) {
    Quad<T> quad{};
    for (int j = 0; j < 4; ++j) {
      quad.at[j] = values.at[j];
    }
    if (first % 4 == 0 && first + 4 <= tensor.size) {
      *reinterpret_cast<Quad<T>*>(data + first) = quad;
    } else {
      for (int j = 0; j < 4; ++j) {
        if (first + j < tensor.size) {
          data[first + j] = quad.at[j];
        }
      }
    }
  });
}

/// Gives every lane of a warp the combination of all their values. Each pair of lanes combines the
/// same two, so all end with the same bits.
template <class T, class Combine>
__device__ T warp_reduce(T value, Combine combine) {
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(kAllLanes, value, distance));
  }
  return value;
}

__device__ inline float warp_sum(float value) {
  return warp_reduce(value, [](float a, float b) { return a + b; });
}

/// Gives every thread of a block of kThreads the combination of all their values, in a fixed order.
template <class T, class Combine>
__device__ T block_reduce(T value, Combine combine) {
  __shared__ T partial[kThreads / kWarp];
  value = warp_reduce(value, combine);
  __syncthreads();  // A slower thread may still be reading the previous reduction.
  if (thread_in_block() % kWarp == 0) {
    partial[thread_in_block() / kWarp] = value;
  }
  __syncthreads();
  value = partial[0];
  for (int warp = 1; warp < kThreads / kWarp; ++warp) {
    value = combine(value, partial[warp]);
  }
  return value;
}

template <class T>
__device__ T block_sum(T value) {
  return block_reduce(value, [](T a, T b) { return a + b; });
}

template <class T>
__device__ T block_min(T value) {
  return block_reduce(value, [](T a, T b) { return b < a ? b : a; });
}

/// Gives each of the block's first `width` threads the sum of term(row, its own number) over the
/// rows in [first, last). The rows are dealt out among groups of `width` threads, so that all
/// kThreads work however narrow the rows are.
template <class Term>
__device__ float block_column_sum(int width, int first, int last, Term term) {
  __shared__ float partial[kThreads];
  const int groups = kThreads / width;
  const int group = thread_in_block() / width;
  float sum = 0;
  if (group < groups) {
    for (int row = first + group; row < last; row += groups) {
      sum += term(row, thread_in_block() % width);
    }
  }
  __syncthreads();  // A slower thread may still be reading the previous sums.
  partial[thread_in_block()] = sum;
  __syncthreads();
  for (int other = 1; group == 0 && other < groups; ++other) {
    sum += partial[other * width + thread_in_block()];
  }
  return sum;
}

/// An operation that is one launch of a kernel whose only argument is the operation's operands.
template <class Op>
Operation launcher(const Context& context, void (*kernel)(Op), dim3 grid, const Op& op) {
  return [=, stream = context.stream()] { launch(kernel, grid, kThreads, stream, op); };
}

}  // namespace vqmorph::cuda
