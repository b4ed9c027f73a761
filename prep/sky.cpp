#include "prep/sky.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <limits>
#include <span>

#include "base/error.hpp"
#include "prep/missing.hpp"

namespace vqmorph {
namespace {

/// Calls visit(y, x) for the valid pixels in the outer eighth of the valid area.
void for_border(const Image& image, auto visit) {
  const Box valid = valid_box(image);
  const Index rows = ceil_div(valid.bottom - valid.top + 1, 8);
  const Index columns = ceil_div(valid.right - valid.left + 1, 8);
  const Box inner{valid.top + rows, valid.left + columns, valid.bottom - rows,
                  valid.right - columns};
  for (Index y = valid.top; y <= valid.bottom; ++y) {
    for (Index x = valid.left; x <= valid.right; ++x) {
      if (!inner.holds(y, x) && std::isfinite(image.at(y, x))) {
        visit(y, x);
      }
    }
  }
}

/// The border's noise from second differences, which a smooth galaxy hardly moves. They reach three
/// pixels, past the correlation that resampling leaves. 0 if most are 0, as in sparse counts.
double border_noise(const Image& image) {
  constexpr Index kReach = 3;
  constexpr double kMedianOfUnitNoise = 1.652;
  std::vector<float> differences;
  for_border(image, [&](Index y, Index x) {
    if ((x + y) % 4 == 0 && x >= kReach && x + kReach < image.width) {
      const float difference =
          2 * image.at(y, x) - image.at(y, x - kReach) - image.at(y, x + kReach);
      if (std::isfinite(difference)) {
        differences.push_back(std::abs(difference));
      }
    }
  });
  const auto middle = differences.begin() + std::ssize(differences) / 2;
  std::ranges::nth_element(differences, middle);
  return differences.empty() ? 0 : *middle / kMedianOfUnitNoise;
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

Sky measure_sky(const Image& image) {
  constexpr int kMaxRounds = 20;
  std::vector<float> pixels;
  for_border(image, [&](Index y, Index x) { pixels.push_back(image.at(y, x)); });
  // With no branches to mispredict, it is much quicker than std::sort.
  boost::sort::pdqsort_branchless(pixels.begin(), pixels.end());
  std::span<const float> kept = pixels;
  Sky sky = describe(kept);
  for (int round = 0; round < kMaxRounds; ++round) {
    const std::span<const float> within(std::ranges::lower_bound(kept, sky.level - 3 * sky.sigma),
                                        std::ranges::upper_bound(kept, sky.level + 3 * sky.sigma));
    if (within.size() == kept.size() || within.empty()) {
      break;
    }
    kept = within;
    sky = describe(kept);
  }
  // A border that varies far more than its noise is the galaxy, and its faintest part is the
  // nearest thing to sky that there is.
  if (const double noise = border_noise(image); noise > 0 && sky.sigma > 4 * noise) {
    return {pixels[pixels.size() / 20], noise};
  }
  return sky;
}

}  // namespace vqmorph
