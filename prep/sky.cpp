#include "prep/sky.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "base/error.hpp"

namespace vqmorph {
namespace {

/// Inclusive bounds.
struct Box {
  Index top = std::numeric_limits<Index>::max();
  Index left = std::numeric_limits<Index>::max();
  Index bottom = -1;
  Index right = -1;

  [[nodiscard]] bool holds(Index y, Index x) const {
    return y >= top && y <= bottom && x >= left && x <= right;
  }
};

Box bounds_of(const Image& image, auto test) {
  Box box;
  for (Index y = 0; y < image.height; ++y) {
    for (Index x = 0; x < image.width; ++x) {
      if (test(image.at(y, x))) {
        box = {std::min(box.top, y), std::min(box.left, x), y, std::max(box.right, x)};
      }
    }
  }
  return box;
}

std::vector<float> border_pixels(const Image& image) {
  const Box valid = bounds_of(image, [](float pixel) { return std::isfinite(pixel); });
  if (valid.bottom < 0) {
    fail("no pixel is a finite number");
  }
  const Index rows = ceil_div(valid.bottom - valid.top + 1, 8);
  const Index columns = ceil_div(valid.right - valid.left + 1, 8);
  const Box inner{valid.top + rows, valid.left + columns, valid.bottom - rows,
                  valid.right - columns};
  std::vector<float> pixels;
  for (Index y = valid.top; y <= valid.bottom; ++y) {
    for (Index x = valid.left; x <= valid.right; ++x) {
      if (!inner.holds(y, x) && std::isfinite(image.at(y, x))) {
        pixels.push_back(image.at(y, x));
      }
    }
  }
  return pixels;
}

/// In double precision: the variance of fluxes near 1e-20 underflows a float.
Sky describe(std::span<const float> sorted) {
  const double median = (double{sorted[(sorted.size() - 1) / 2]} + sorted[sorted.size() / 2]) / 2;
  double sum = 0;
  double squares = 0;
#pragma omp simd reduction(+ : sum, squares)
  for (std::size_t i = 0; i < sorted.size(); ++i) {  // NOLINT(modernize-loop-convert): for simd.
    const double offset = sorted[i] - median;
    sum += offset;
    squares += offset * offset;
  }
  const auto count = static_cast<double>(sorted.size());
  return {median, std::sqrt(std::max(0.0, squares / count - (sum / count) * (sum / count)))};
}

}  // namespace

void mask_zero_padding(Image& image) {
  const Box data = bounds_of(image, [](float pixel) { return pixel != 0 && !std::isnan(pixel); });
  Index zeros = 0;
  Index area = 0;
  for (Index y = data.top; y <= data.bottom; ++y) {
    for (Index x = data.left; x <= data.right; ++x) {
      zeros += static_cast<Index>(image.at(y, x) == 0);
      ++area;
    }
  }
  // A galaxy on a sky of true zeros leaves the corners of its box empty, or its box is tiny.
  if (20 * zeros >= area || 4 * area < std::ssize(image.pixels)) {
    return;
  }
  for (Index y = 0; y < image.height; ++y) {
    for (Index x = 0; x < image.width; ++x) {
      if (!data.holds(y, x)) {
        image.at(y, x) = std::numeric_limits<float>::quiet_NaN();
      }
    }
  }
}

Sky measure_sky(const Image& image) {
  constexpr int kMostRounds = 20;
  std::vector<float> pixels = border_pixels(image);
  std::ranges::sort(pixels);
  std::span<const float> kept = pixels;
  Sky sky = describe(kept);
  for (int round = 0; round < kMostRounds; ++round) {
    const std::span<const float> within(std::ranges::lower_bound(kept, sky.level - 3 * sky.sigma),
                                        std::ranges::upper_bound(kept, sky.level + 3 * sky.sigma));
    if (within.size() == kept.size() || within.empty()) {
      break;
    }
    kept = within;
    sky = describe(kept);
  }
  return sky;
}

}  // namespace vqmorph
