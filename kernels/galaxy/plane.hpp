// The arithmetic of one galaxy is written once, for a team of lanes that work on it together. On
// the CPU a team is one thread, whose loops vectorise. On a GPU it is a warp. Every lane runs all
// the code that is outside the team's loops, and so holds the same scalars. A team has:
//
//   kLanes, lane()     how many it has, and which this is
//   each(n, f)         f(i) for i < n, in any order. The same lane always gets the same i.
//   sync()             makes what any lane has written visible to all
//   pixels(rect, f)    f(y, x) for each pixel, and perhaps for up to kOverrun - 1 to its right
//   sum(rect, f)       the sums of the array that f(y, x) gives. It overruns too, but ignores that.
//   total(v), most(v)  over the lanes' values
//   before(v)          the total of the lower lanes' values
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "kernels/operations.hpp"
#include "kernels/vectorised.hpp"

// A team's function is inlined, and a stage is not. On the CPU a stage is compiled for each
// instruction set.
#ifdef __CUDACC__
#define VQ_TEAM __device__
#define VQ_STAGE __device__ __noinline__
#define VQ_UNROLL _Pragma("unroll")
#define VQ_VECTOR_LOOP
#else
#define VQ_TEAM inline
#ifdef __SANITIZE_ADDRESS__
#define VQ_STAGE inline
#else
#define VQ_STAGE VQ_VECTORISED __attribute__((flatten))
#endif
#define VQ_UNROLL _Pragma("GCC unroll 64")
#ifdef __clang__
#define VQ_VECTOR_LOOP
#else
// Its turns are independent. Unrolled first, it would not be vectorised.
#define VQ_VECTOR_LOOP _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#endif
#endif

namespace vqmorph::galaxy {

/// Loops may run on to the end of a vector of this many, so that they need no remainder.
inline constexpr int kOverrun = 16;

VQ_HOST_DEVICE constexpr int whole_vectors(int count) {
  return (count + kOverrun - 1) / kOverrun * kOverrun;
}

VQ_HOST_DEVICE inline bool is_finite(float value) { return fabsf(value) < INFINITY; }
VQ_HOST_DEVICE inline bool is_finite(double value) { return fabs(value) < INFINITY; }

/// NaN becomes `low`.
template <class T>
VQ_HOST_DEVICE T bounded(T value, T low, T high) {
  const T raised = value > low ? value : low;
  return raised < high ? raised : high;
}

/// The value, or zero. A compiler would turn `?:` into a branch round the value's loads.
template <class T>
VQ_HOST_DEVICE T kept_if(bool keep, T value) {
  using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  return std::bit_cast<T>(std::bit_cast<Bits>(value) & (Bits{0} - static_cast<Bits>(keep)));
}

/// As &&, but with no branch.
template <class... Tests>
VQ_HOST_DEVICE bool all(Tests... tests) {
  return (static_cast<unsigned>(tests) & ...) != 0;
}

/// Rows [top, bottom) and columns [left, right).
struct Rect {
  int top = 0;
  int left = 0;
  int bottom = 0;
  int right = 0;
};

/// A list of this length, as one row.
VQ_HOST_DEVICE inline Rect row_of(int count) { return {0, 0, 1, count}; }

/// An image inside a margin of zeros, so that blurs and samples need not test for its edges.
template <class T>
struct PlaneOf {
  T* data = nullptr;
  int height = 0;
  int width = 0;
  int pitch = 0;

  VQ_HOST_DEVICE T& operator()(int y, int x) const { return data[Index{y} * pitch + x]; }
  [[nodiscard]] VQ_HOST_DEVICE Rect all() const { return {0, 0, height, width}; }
  [[nodiscard]] VQ_HOST_DEVICE bool contains(int y, int x) const {
    return y >= 0 && y < height && x >= 0 && x < width;
  }
};
using Plane = PlaneOf<float>;

/// A missing pixel's stand-in is the mean of its valid neighbours, or failing those `otherwise`.
template <class T>
VQ_HOST_DEVICE double mean_of_neighbours(PlaneOf<T> image, int y, int x, double otherwise) {
  double sum = 0;
  int count = 0;
  for (int row = y - 1; row <= y + 1; ++row) {
    for (int column = x - 1; column <= x + 1; ++column) {
      if (image.contains(row, column) && is_finite(image(row, column))) {
        sum += image(row, column);
        ++count;
      }
    }
  }
  return count > 0 ? sum / count : otherwise;
}

struct Pixel {
  int y = 0;
  int x = 0;
};

/// A team's working memory. A function that takes a copy frees all that it took when it returns.
class Scratch {
 public:
  /// Enough for a cubic spline.
  static constexpr int kMargin = 4;

  VQ_HOST_DEVICE explicit Scratch(void* memory) : next_(static_cast<std::byte*>(memory)) {}

  /// Of four-byte numbers. One row's right margin is the next one's left.
  VQ_HOST_DEVICE static Index plane_bytes(Index height, Index width, Index margin = kMargin) {
    return 4 * (height + 2 * margin + 2) * round_up(width + margin, kOverrun) + 2 * kSlack;
  }

  template <class T>
  VQ_HOST_DEVICE T* take(Index count) {
    T* taken = reinterpret_cast<T*>(next_);
    next_ += round_up(count * Index{sizeof(T)}, kSlack) + kSlack;
    return taken;
  }

  /// Of zeros.
  template <class T = float>
  VQ_TEAM PlaneOf<T> plane(auto team, int height, int width, int margin = kMargin) {
    const int pitch = whole_vectors(width + margin);
    const int count = (height + 2 * margin + 2) * pitch;
    T* memory = take<T>(count);
    team.sync();
    team.each(count, [=](int i) { memory[i] = 0; });
    team.sync();
    return {memory + Index{margin + 1} * pitch, height, width, pitch};
  }

  template <class T = float>
  VQ_TEAM PlaneOf<T> like(auto team, const auto& other) {
    return plane<T>(team, other.height, other.width);
  }

 private:
  static constexpr Index kSlack = 128;

  std::byte* next_;
};

/// Enough for any image of the batch, either way up.
VQ_HOST_DEVICE inline Index plane_bytes_for(const ImageBatch& batch) {
  return std::max(Scratch::plane_bytes(batch.longest, batch.widest),
                  Scratch::plane_bytes(batch.widest, batch.longest));
}

VQ_TEAM void for_each(auto team, int count, auto visit) {
  team.sync();
  team.each(count, visit);
  team.sync();
}

/// For work that cannot be shared, and that writes memory.
VQ_TEAM void once(auto team, auto work) {
  team.sync();
  if (team.lane() == 0) {
    work();
  }
  team.sync();
}

/// Sets each pixel to value(y, x), which may read a little past the row's end.
template <class T>
VQ_TEAM void fill(auto team, PlaneOf<T> to, auto value) {
  team.pixels(to.all(), [=](int y, int x) { to(y, x) = kept_if<T>(x < to.width, value(y, x)); });
}

/// `pixels` are row by row. Those that are missing become NaN.
VQ_STAGE Plane load_plane(auto team, Scratch& scratch, const float* pixels, int height, int width) {
  const Plane plane = scratch.plane(team, height, width);
  for (int y = 0; y < height; ++y) {
    team.each(width, [=](int x) {
      const float pixel = pixels[Index{y} * width + x];
      plane(y, x) = is_finite(pixel) ? pixel : NAN;
    });
  }
  team.sync();
  return plane;
}

VQ_STAGE void transpose(auto team, Plane from, Plane to) {
  team.sync();
  for (int y = 0; y < to.height; ++y) {
    team.each(to.width, [=](int x) { to(y, x) = from(x, y); });
  }
  team.sync();
}

/// The greatest of value(y, x) over a plane's pixels, and 0.
VQ_TEAM float highest(auto team, Scratch scratch, Rect rect, auto value) {
  auto* columns = scratch.take<float>(rect.right);
  for_each(team, rect.right, [=](int x) { columns[x] = 0; });
  for (int y = rect.top; y < rect.bottom; ++y) {
    team.each(rect.right, [=](int x) {
      const float own = value(y, x);
      columns[x] = own > columns[x] ? own : columns[x];
    });
  }
  float most = 0;
  for (int x = team.lane(); x < rect.right; x += team.kLanes) {
    most = columns[x] > most ? columns[x] : most;
  }
  return team.most(most);
}

/// Adds up kTaps pixels, from `first` steps away from each, onto `to` if `add` is set.
template <int kTaps>
VQ_STAGE void filter_along(auto team, Plane from, int step, int first,
                           std::array<float, kTaps> taps, bool add, Plane to) {
  fill(team, to, [=](int y, int x) {
    const float* line = &from(y, x) + Index{first} * step;
    float sum = kept_if(add, to(y, x));
    VQ_UNROLL for (int tap = 0; tap < kTaps; ++tap) { sum += taps[tap] * line[Index{tap} * step]; }
    return sum;
  });
}

/// Down and then across. Outside the image is zero.
template <int kTaps>
VQ_TEAM Plane filtered(auto team, Scratch& scratch, Plane image, std::array<float, kTaps> taps) {
  const Plane result = scratch.like(team, image);
  const Plane down = Scratch(scratch).like(team, image);
  filter_along<kTaps>(team, image, image.pitch, -kTaps / 2, taps, false, down);
  filter_along<kTaps>(team, down, 1, -kTaps / 2, taps, false, result);
  return result;
}

/// By the 5x5 binomial kernel, whose sigma is one pixel.
VQ_TEAM Plane smoothed(auto team, Scratch& scratch, Plane image) {
  return filtered<5>(team, scratch, image, {0.0625F, 0.25F, 0.375F, 0.25F, 0.0625F});
}

/// The largest circle about an image's centre: all that a rotated copy shares with the original.
struct InscribedCircle {
  VQ_HOST_DEVICE InscribedCircle(Index height, Index width)
      : x(static_cast<double>(width - 1) / 2),
        y(static_cast<double>(height - 1) / 2),
        radius(x < y ? x : y) {}

  /// From the centre.
  [[nodiscard]] VQ_HOST_DEVICE double distance(int row, int column) const {
    const double dx = column - x;
    const double dy = row - y;
    return sqrt(dx * dx + dy * dy);
  }

  double x;
  double y;
  double radius;
};

}  // namespace vqmorph::galaxy
