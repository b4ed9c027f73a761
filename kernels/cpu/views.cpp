#include <algorithm>

#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/plans.hpp"
#include "kernels/view_math.hpp"

namespace vqmorph::cpu {
namespace {

constexpr Index kMaxPixels = kMaxViewSide * kMaxViewSide;

/// `from` has room for kBlurReach more rows on either side. The edges continue outwards.
VQ_VECTORISED void blur(float* from, Index side, Blur by, float* __restrict to) {
  for (Index i = 1; i <= kBlurReach; ++i) {
    std::copy_n(from, side, from - i * side);
    std::copy_n(from + (side - 1) * side, side, from + (side - 1 + i) * side);
  }
  const auto smooth = [&](const float* centre, Index step, float* __restrict result) {
#pragma omp simd
    for (Index x = 0; x < side; ++x) {
      float sum = by.taps[0] * centre[x];
#pragma GCC unroll 8
      for (Index i = 1; i <= kBlurReach; ++i) {
        sum += by.taps[i] * (centre[x - i * step] + centre[x + i * step]);
      }
      result[x] = sum;
    }
  };
  // All rows go down before any goes across: a load that straddles two fresh stores would stall.
  constexpr Index kPitch = kMaxViewSide + 2 * Index{kBlurReach};
  float rows[kMaxViewSide][kPitch];
  for (Index y = 0; y < side; ++y) {
    float* row = rows[y] + kBlurReach;
    smooth(from + y * side, side, row);
    std::fill_n(row - kBlurReach, kBlurReach, row[0]);
    std::fill_n(row + side, kBlurReach, row[side - 1]);
  }
  for (Index y = 0; y < side; ++y) {
    smooth(rows[y] + kBlurReach, 1, to + y * side);
  }
}

VQ_VECTORISED void draw_view(const Views& op, Index view) {
  const int side = static_cast<int>(op.side);
  const ViewPlan plan = plan_view(op, view);
  const LocalContrast local_contrast = op.local_contrast;
  const float* stamp = op.stamps.data + view / op.copies * op.stamp_side * op.stamp_side * op.bands;
  float* fine = thread_scratch((3 + op.channels()) * kMaxPixels + 2 * kMaxViewSide * kBlurReach);
  float* broad = fine + kMaxPixels;
  float* light = broad + kMaxPixels + kMaxViewSide * kBlurReach;
  float at[kMaxViewSide]{};
  for (int i = 0; i < side; ++i) {
    at[i] = view_coordinate(i, side);
  }

  for (int y = 0; y < side; ++y) {
#pragma omp simd
    for (int x = 0; x < side; ++x) {
      light[y * side + x] = sample_stamp(stamp, plan, at[x], at[y]);
    }
  }
  for (int y = 0; y < side && op.state; ++y) {
#pragma omp simd
    for (int x = 0; x < side; ++x) {
      light[y * side + x] = augment(light[y * side + x], plan, at[x], at[y], y * side + x);
    }
  }
  blur(light, side, Blur::of(local_contrast.fine_sigma), fine);
  blur(light, side, Blur::of(local_contrast.broad_sigma), broad);
  for (int y = 0; y < side; ++y) {
#pragma omp simd
    for (int x = 0; x < side; ++x) {
      const int i = y * side + x;
      light[i] = view_pixel(local_contrast, fine[i], broad[i], at[x], at[y]);
    }
  }
  const Index count = op.side * op.side * op.channels();
  if (op.channels() == 1) {
    store(light, count, op.views, view * count);
    return;
  }
  float* channels = light + kMaxPixels + kMaxViewSide * kBlurReach;
  if (local_contrast.with_brightness) {
    for (Index i = 0; i < op.side * op.side; ++i) {
      channels[2 * i] = brightness_pixel(fine[i]);
      channels[2 * i + 1] = light[i];
    }
    store(channels, count, op.views, view * count);
    return;
  }
  for (int i = 0; i < side * side; ++i) {
    channels[i * op.bands] = light[i];
  }
  for (Index band = 1; band < op.bands; ++band) {
    for (int i = 0; i < side * side; ++i) {
      light[i] = sample_colour(stamp, band, plan, at[i % side], at[i / side]);
    }
    blur(light, side, Blur::of(local_contrast.broad_sigma), broad);
    for (int i = 0; i < side * side; ++i) {
      channels[i * op.bands + band] = colour_pixel(broad[i], at[i % side], at[i / side]);
    }
  }
  store(channels, count, op.views, view * count);
}

}  // namespace

Operation plan(const Views& op) {
  return [op] {
#pragma omp parallel for
    for (Index view = 0; view < op.views.size / (op.side * op.side * op.channels()); ++view) {
      draw_view(op, view);
    }
  };
}

}  // namespace vqmorph::cpu
