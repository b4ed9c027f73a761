// The data of a fit: single pixels at a galaxy's centre, and ever larger squares of them further
// out, where its light is smooth. So a fit costs little more for a large galaxy than a small one.
#pragma once

#include "kernels/galaxy/plane.hpp"

namespace vqmorph::galaxy {

/// Each level is a grid of 16x16 cells, twice as large as the last one's, without the part that
/// the last one covers.
struct Cells {
  static constexpr int kSide = 16;
  static constexpr int kInner = kSide * kSide;
  static constexpr int kRing = kInner * 3 / 4;
  static constexpr int kMaxLevels = 8;

  int levels = 1;
  Pixel middle{};  ///< The first pixel past the grids' centre.
  float* x = nullptr;
  float* y = nullptr;
  float* light = nullptr;   ///< The mean pixel.
  float* pixels = nullptr;  ///< How many it holds, counting a noisy one as less.
  float* weight = nullptr;  ///< One over its error.

  [[nodiscard]] VQ_HOST_DEVICE static int count_for(int levels) {
    return kInner + (levels - 1) * kRing;
  }
  [[nodiscard]] VQ_HOST_DEVICE int count() const { return count_for(levels); }
  [[nodiscard]] VQ_HOST_DEVICE static int level_of(int cell) {
    return cell < kInner ? 0 : 1 + (cell - kInner) / kRing;
  }

  VQ_HOST_DEVICE Cells(Scratch& scratch, int how_many, Pixel centre)
      : levels(how_many),
        middle(centre),
        x(scratch.take<float>(count())),
        y(scratch.take<float>(count())),
        light(scratch.take<float>(count())),
        pixels(scratch.take<float>(count())),
        weight(scratch.take<float>(count())) {}

  /// It may lie outside the image.
  [[nodiscard]] VQ_HOST_DEVICE Rect square(int cell) const {
    const int level = level_of(cell);
    const int own = level == 0 ? cell : (cell - kInner) % kRing;
    Pixel place{own / kSide, own % kSide};
    if (level > 0) {  // Four rows below, four above, and the ends of the eight between.
      const int end = own % 8;
      place = own < 128 ? Pixel{place.y + (place.y < 4 ? 0 : 8), place.x}
                        : Pixel{4 + (own - 128) / 8, end + (end < 4 ? 0 : 8)};
    }
    const int side = 1 << level;
    const int top = middle.y + (place.y - kSide / 2) * side;
    const int left = middle.x + (place.x - kSide / 2) * side;
    return {top, left, top + side, left + side};
  }
};

/// Out to `reach` from a centre, or to the image's edge. `worth` is each pixel's inverse variance,
/// in units in which the sky's is 1.
VQ_STAGE Cells gather_cells(auto team, Scratch& scratch, Plane light, Plane worth, double x,
                            double y, double reach, double noise) {
  // The error of a bright pixel, as a share of it. It stands in for photon noise, whose gain is
  // unknown, and for what one profile cannot follow.
  constexpr float kModelError = 0.01F;
  constexpr double kWorthALevel = 1.15;
  reach = fmin(reach, fmax(fmax(x, light.width - x), fmax(y, light.height - y)));
  int levels = 1;
  while (levels < Cells::kMaxLevels && kWorthALevel * (Cells::kSide / 4 << levels) < reach) {
    ++levels;
  }
  const Cells cells(scratch, levels, {static_cast<int>(ceil(y)), static_cast<int>(ceil(x))});
  const auto sigma = static_cast<float>(noise);
  team.sync();
  for (int cell = team.lane(); cell < cells.count(); cell += team.lanes()) {
    const Rect square = cells.square(cell);
    std::array<float, 4> sums{};
    for (int row = std::max(square.top, 0); row < std::min(square.bottom, light.height); ++row) {
      std::array<float, 3> line{};
      for (int column = std::max(square.left, 0); column < std::min(square.right, light.width);
           ++column) {
        const float own = worth(row, column);
        line = {line[0] + own, line[1] + own * light(row, column),
                line[2] + own * static_cast<float>(column)};
      }
      sums = {sums[0] + line[0], sums[1] + line[1], sums[2] + line[2],
              sums[3] + line[0] * static_cast<float>(row)};
    }
    const float share = sums[0] > 0 ? 1 / sums[0] : 0;
    const float error = kModelError * sums[1] * share;
    cells.light[cell] = sums[1] * share;
    cells.x[cell] = sums[2] * share;
    cells.y[cell] = sums[3] * share;
    cells.pixels[cell] = sums[0];
    cells.weight[cell] = sqrtf(sums[0] / (sigma * sigma + error * error));
  }
  team.sync();
  return cells;
}

}  // namespace vqmorph::galaxy
