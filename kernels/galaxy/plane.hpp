// The arithmetic of one galaxy is written once, for a team of lanes that work on it together. On
// the CPU a team is one thread, whose loops vectorise. On a GPU it is a block. Every lane runs all
// the code that is outside the team's loops, and so holds the same scalars. A team has:
//
//   lanes(), lane()     how many it has, and which this is; kAlone if it is always one
//   kWidth              how many neighbouring numbers a lane works on at once
//   Real                the type for each pixel's arithmetic, where fp32 would round differently
//   each(n, f)          f(i) for i < n, in any order. The same lane always gets the same i.
//   sync()              makes what any lane has written visible to all
//   each_pixel(rect, f) f(y, x) for each pixel, between two syncs
//   pixels(rect, f)     the same, and perhaps for up to kOverrun - 1 pixels to the right
//   sum(rect, f)        the sums of the array that f(y, x) gives. It overruns too, but ignores
//   that. total(v), most(v)   over the lanes' values; `total` takes an array scan(v) the total of
//   the lower lanes' values, and of all add(place, v)       to a 64-bit integer that other lanes
//   may be adding to compress(...)       the work of `collect`, in lists.hpp transpose(from, to)
//   series_limit()      the size under which `small_asinh` may stand for the C library's asinhf
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "base/vectorised.hpp"
#include "kernels/operations.hpp"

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
inline constexpr int kMaxLanes = 512;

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
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(value & (T{0} - static_cast<T>(keep)));
  } else {
    using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
    return std::bit_cast<T>(kept_if(keep, std::bit_cast<Bits>(value)));
  }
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

  [[nodiscard]] VQ_HOST_DEVICE int height() const { return bottom - top; }
  [[nodiscard]] VQ_HOST_DEVICE int width() const { return right - left; }
};

/// Goes through the cells of a grid row by row, `stride` at a time, with no division on the way.
struct Walk {
  VQ_HOST_DEVICE Walk(int grid_columns, int start, int stride)
      : columns(grid_columns > 0 ? grid_columns : 1),
        row(grid_columns > 0 ? start / columns : INT32_MAX / 2),
        column(start % columns),
        down(stride / columns),
        across(stride % columns) {}

  VQ_HOST_DEVICE void advance() {
    column += across;
    const bool wraps = column >= columns;
    column -= wraps ? columns : 0;
    row += down + (wraps ? 1 : 0);
  }

  int columns;
  int row;
  int column;
  int down;
  int across;
};

template <class T>
struct Scanned {
  T before;
  T total;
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

  /// Only its margin is set.
  template <class T = float>
  VQ_TEAM PlaneOf<T> plane(auto team, int height, int width, int margin = kMargin) {
    const int pitch = whole_vectors(width + margin);
    const int above = (margin + 1) * pitch;
    const PlaneOf<T> made{take<T>(Index{height} * pitch + 2 * Index{above}) + above, height, width,
                          pitch};
    team.sync();
    team.each(above, [=](int i) { made.data[i - above] = made(height, i) = 0; });
    team.pixels({0, width, height, pitch}, [=](int y, int x) { made(y, x) = 0; });
    return made;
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

/// Calls visit(first) for each kWidth of `count` items, which a lane then works on side by side.
VQ_TEAM void for_groups(auto team, int count, auto visit) {
  team.sync();
  for (int first = team.lane() * team.kWidth; first < count; first += team.lanes() * team.kWidth) {
    visit(first);
  }
  team.sync();
}

/// The first number from `first` to `last` that passes the test, or else `last`.
VQ_TEAM int first_where(auto team, int first, int last, auto test) {
  for (; first < last; first += team.lanes()) {
    const int own = first + team.lane();
    if (const int found = -team.most(own < last && test(own) ? -own : -last); found < last) {
      return found;
    }
  }
  return last;
}

/// Sets each pixel to value(y, x), which may read a little past the row's end.
template <class T>
VQ_TEAM void fill(auto team, PlaneOf<T> to, auto value) {
  team.pixels(to.all(), [=](int y, int x) { to(y, x) = kept_if<T>(x < to.width, value(y, x)); });
}

VQ_TEAM int count_where(auto team, Rect rect, auto test) {
  return team.sum(rect, [=](int y, int x) { return std::array{test(y, x) ? 1 : 0}; })[0];
}

VQ_STAGE bool has_holes(auto team, Plane image) {
  return count_where(team, image.all(), [=](int y, int x) { return !is_finite(image(y, x)); }) > 0;
}

/// `pixels` are row by row. Those that are missing become NaN.
VQ_STAGE Plane load_plane(auto team, Scratch& scratch, const float* pixels, int height, int width) {
  const Plane plane = scratch.plane(team, height, width);
  team.each_pixel(plane.all(), [=](int y, int x) {
    const float pixel = pixels[Index{y} * width + x];
    plane(y, x) = is_finite(pixel) ? pixel : NAN;
  });
  return plane;
}

VQ_STAGE Plane transposed(auto team, Scratch& scratch, Plane image) {
  const Plane result = scratch.plane(team, image.width, image.height);
  team.transpose(image, result);
  return result;
}

/// The greatest of value(y, x) over a plane's pixels, and 0.
VQ_TEAM float highest(auto team, Plane plane, auto value) {
  constexpr int kWidth = decltype(team)::kWidth;
  std::array<float, kWidth> running{};
  team.sync();
  for (Walk at((plane.width + kWidth - 1) / kWidth, team.lane(), team.lanes());
       at.row < plane.height; at.advance()) {
    VQ_VECTOR_LOOP for (int i = 0; i < kWidth; ++i) {
      const int x = at.column * kWidth + i;
      const auto own = kept_if<float>(x < plane.width, value(at.row, x));
      running[i] = own > running[i] ? own : running[i];
    }
  }
  float most = 0;
  for (const float own : running) {
    most = own > most ? own : most;
  }
  return team.most(most);
}

/// Adds up kTaps pixels, from `first` steps away from each, onto `to` if kAdd is set.
template <int kTaps, bool kAdd = false>
VQ_STAGE void filter_along(auto team, Plane from, int step, int first,
                           std::array<float, kTaps> taps, Plane to) {
  fill(team, to, [=](int y, int x) {
    const float* line = &from(y, x) + Index{first} * step;
    float sum = kAdd ? to(y, x) : 0;
    VQ_UNROLL for (int tap = 0; tap < kTaps; ++tap) { sum += taps[tap] * line[Index{tap} * step]; }
    return sum;
  });
}

/// Down and then across. Outside the image is zero.
template <int kTaps>
VQ_TEAM Plane filtered(auto team, Scratch& scratch, Plane image, std::array<float, kTaps> taps) {
  const Plane result = scratch.like(team, image);
  const Plane down = Scratch(scratch).like(team, image);
  filter_along<kTaps>(team, image, image.pitch, -kTaps / 2, taps, down);
  filter_along<kTaps>(team, down, 1, -kTaps / 2, taps, result);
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

  /// Four times the square of that, which is a whole number, and so is quick and exact.
  [[nodiscard]] VQ_HOST_DEVICE int measure(int row, int column) const {
    const int dx = 2 * column - static_cast<int>(2 * x);
    const int dy = 2 * row - static_cast<int>(2 * y);
    return dx * dx + dy * dy;
  }

  /// The least measure whose distance passes a test, which turns true near `guess` and stays so.
  [[nodiscard]] VQ_HOST_DEVICE static int least_measure(double guess, auto test) {
    int least = std::max(static_cast<int>(4 * guess * guess) - 2, 0);
    while (!test(sqrt(least / 4.0))) {
      ++least;
    }
    return least;
  }

  double x;
  double y;
  double radius;
};

}  // namespace vqmorph::galaxy
