#pragma once

#include "kernels/galaxy/plane.hpp"

namespace vqmorph::galaxy {

/// Down the columns, in place. Sums up to any real position let the side be any real number.
VQ_STAGE void boxcar_columns(auto team, Scratch scratch, Plane image, double side, int times) {
  constexpr int kWidth = decltype(team)::kWidth;
  struct Window {
    int low;
    int high;
    float past_low;
    float past_high;
    float scale;
  };
  auto* windows = scratch.take<Window>(image.height);
  for_each(team, image.height, [=](int y) {
    const auto low = bounded<double>(y + 0.5 - side / 2, 0, image.height);
    const auto high = bounded<double>(y + 0.5 + side / 2, 0, image.height);
    windows[y] = {static_cast<int>(low), static_cast<int>(high),
                  static_cast<float>(low - static_cast<int>(low)),
                  static_cast<float>(high - static_cast<int>(high)),
                  static_cast<float>(1 / (high - low))};
  });
  // The columns that the lanes have in hand, which stay in the cache.
  const int pitch = team.kAlone ? kWidth : std::min(team.lanes(), image.pitch);
  auto* all_sums = scratch.take<float>(Index{image.height + 2} * pitch);
  for_groups(team, image.width, [=](int first) {
    float* sums = all_sums + Index{team.lane()} * kWidth;
    for (int time = 0; time < times; ++time) {
      std::array<float, kWidth> running{};
      for (int y = 0; y < image.height + 2; ++y) {
        VQ_VECTOR_LOOP for (int i = 0; i < kWidth; ++i) {
          sums[Index{y} * pitch + i] = running[i];
          running[i] += image(y, first + i);
        }
      }
      for (int y = 0; y < image.height; ++y) {
        const Window window = windows[y];
        VQ_VECTOR_LOOP for (int i = 0; i < kWidth; ++i) {
          const auto sum_to = [=](int row, float past) {
            const float* whole = sums + Index{row} * pitch;
            return whole[i] + past * (whole[pitch + i] - whole[i]);
          };
          image(y, first + i) =
              (sum_to(window.high, window.past_high) - sum_to(window.low, window.past_low)) *
              window.scale;
        }
      }
    }
  });
}

/// The mean over a square of this side about each pixel, or over the part of it in the image.
/// Three times make nearly a Gaussian whose sigma is half the side.
VQ_STAGE Plane boxcar(auto team, Scratch& kept, Plane image, double side, int times) {
  if (!(side > 1)) {
    return image;
  }
  const Plane result = kept.like(team, image);
  Scratch scratch = kept;
  const Plane columns = transposed(team, scratch, image);
  boxcar_columns(team, scratch, columns, side, times);
  team.transpose(columns, result);
  boxcar_columns(team, scratch, result, side, times);
  return result;
}

}  // namespace vqmorph::galaxy
