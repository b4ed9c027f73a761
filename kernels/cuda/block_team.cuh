#pragma once

#include "kernels/cuda/device.cuh"
#include "kernels/galaxy/elementary.hpp"
#include "kernels/galaxy/lists.hpp"

namespace vqmorph::cuda {

/// A block of whole warps as a team of galaxy/plane.hpp.
struct BlockTeam {
  using Real = float;
  static constexpr bool kAlone = false;
  static constexpr int kWidth = 1;

  __device__ static int lanes() { return static_cast<int>(blockDim.x); }
  __device__ static int lane() { return thread_in_block(); }
  __device__ static void sync() { __syncthreads(); }
  __device__ static float series_limit() { return galaxy::kSmallAsinhLimit; }

  template <class T, std::size_t kCount>
  __device__ static std::array<T, kCount> total(std::array<T, kCount> values) {
    return reduce(values, [](T a, T b) { return a + b; });
  }

  template <class T>
  __device__ static T most(T value) {
    return reduce(std::array{value}, [](T a, T b) { return a > b ? a : b; })[0];
  }

  template <class T>
  __device__ static galaxy::Scanned<T> scan(T value) {
    T before = 0;
    VQ_UNROLL for (int distance = 1; distance < kWarp; distance *= 2) {
      const T other = __shfl_xor_sync(kAllLanes, value, distance);
      before += (lane() & distance) != 0 ? other : 0;
      value += other;
    }
    const T* warps = share(std::array{value});
    T all = 0;
    for (int warp = 0; warp < lanes() / kWarp; ++warp) {
      before += warp < lane() / kWarp ? warps[warp] : 0;
      all += warps[warp];
    }
    return {before, all};
  }

  __device__ static void add(std::int64_t* place, std::int64_t value) {
    using Word = unsigned long long;
    atomicAdd(reinterpret_cast<Word*>(place), static_cast<Word>(value));
  }

  template <class Visit>
  __device__ static void each(int count, Visit visit) {
    for (int i = lane(); i < count; i += lanes()) {
      visit(i);
    }
  }

  template <class Visit>
  __device__ static void each_pixel(galaxy::Rect rect, Visit visit) {
    sync();
    for (galaxy::Walk at(rect.width(), lane(), lanes()); at.row < rect.height(); at.advance()) {
      visit(rect.top + at.row, rect.left + at.column);
    }
    sync();
  }

  template <class Visit>
  __device__ static void pixels(galaxy::Rect rect, Visit visit) {
    each_pixel(rect, visit);
  }

  template <class Terms>
  __device__ static auto sum(galaxy::Rect rect, Terms terms) {
    using Sums = decltype(terms(0, 0));
    Sums sums{};
    each_pixel(rect, [&](int y, int x) {
      const Sums own = terms(y, x);
      VQ_UNROLL for (std::size_t k = 0; k < std::tuple_size_v<Sums>; ++k) { sums[k] += own[k]; }
    });
    return total(sums);
  }

  /// A lane takes several pixels between barriers.
  template <class KeyOf>
  __device__ static int compress(galaxy::Rect rect, int step, KeyOf key, galaxy::List list,
                                 int pitch) {
    constexpr int kRun = 4;
    const int rows = (rect.height() + step - 1) / step;
    const int runs = (rect.width() + kRun - 1) / kRun;
    int size = 0;
    sync();
    galaxy::Walk at(runs, lane(), lanes());
    for (int done = 0; done < rows * runs; done += lanes(), at.advance()) {
      const int y = rect.top + at.row * step;
      const int x = rect.left + at.column * kRun;
      std::array<galaxy::Key, kRun> keys{};
      int count = 0;
      VQ_UNROLL for (int i = 0; i < kRun; ++i) {
        keys[i] = at.row < rows && x + i < rect.right ? key(y, x + i) : 0;
        count += keys[i] != 0 ? 1 : 0;
      }
      const galaxy::Scanned<int> places = scan(count);
      int next = size + places.before;
      VQ_UNROLL for (int i = 0; i < kRun; ++i) {
        if (keys[i] != 0) {
          if (pitch > 0) {
            list.pixels[next] = y * pitch + x + i;
          }
          list.keys[next++] = keys[i];
        }
      }
      size += places.total;
    }
    sync();
    return size;
  }

  /// A warp takes 4 rows of 8 pixels, so that it uses whole sectors of one plane, and halves of the
  /// other. As on the CPU, it may run into the margins.
  __device__ static void transpose(galaxy::Plane from, galaxy::Plane to) {
    each_pixel({0, 0, (from.height + 3) / 4, 4 * from.width}, [=](int band, int i) {
      to(i / 4, 4 * band + i % 4) = from(4 * band + i % 4, i / 4);
    });
  }

 private:
  /// Gives each warp's values, one warp after another. They last until the next call.
  template <class T, std::size_t kCount>
  __device__ static const T* share(const std::array<T, kCount>& values) {
    __shared__ T shared[galaxy::kMaxLanes / kWarp * kCount];
    sync();  // A slower thread may still be reading the last.
    if (lane() % kWarp == 0) {
      VQ_UNROLL for (std::size_t k = 0; k < kCount; ++k) {
        shared[lane() / kWarp * kCount + k] = values[k];
      }
    }
    sync();
    return shared;
  }

  /// In a fixed order, so that every lane has the same bits.
  template <class T, std::size_t kCount, class Combine>
  __device__ static std::array<T, kCount> reduce(std::array<T, kCount> values, Combine combine) {
    VQ_UNROLL for (std::size_t k = 0; k < kCount; ++k) {
      values[k] = warp_reduce(values[k], combine);
    }
    const T* warps = share(values);
    VQ_UNROLL for (std::size_t k = 0; k < kCount; ++k) { values[k] = warps[k]; }
    for (int warp = 1; warp < lanes() / kWarp; ++warp) {
      VQ_UNROLL for (std::size_t k = 0; k < kCount; ++k) {
        values[k] = combine(values[k], warps[warp * kCount + k]);
      }
    }
    return values;
  }
};

}  // namespace vqmorph::cuda
