#include "prep/dead_pixels.hpp"

#include <array>

namespace vqmorph {
namespace {

struct Extremes {
  float least = INFINITY;
  float most = -INFINITY;
  double mean = 0;
  Index zeros = 0;
};

Extremes extremes_of(const Image& image) {
  float least = INFINITY;
  float most = -INFINITY;
  float sum = 0;
  int count = 0;
  int zeros = 0;
  const float* pixels = image.pixels.data();
  const Index size = std::ssize(image.pixels);
#pragma omp simd reduction(min : least) reduction(max : most) reduction(+ : sum, count, zeros)
  for (Index i = 0; i < size; ++i) {
    const float pixel = pixels[i];
    const bool valid = std::abs(pixel) < INFINITY;
    least = std::min(least, valid ? pixel : INFINITY);
    most = std::max(most, valid ? pixel : -INFINITY);
    sum += valid ? pixel : 0;
    count += valid ? 1 : 0;
    zeros += pixel == 0 ? 1 : 0;
  }
  return {least, most, double{sum} / count, zeros};
}

/// Whether the highest value is a row of nines or a huge number, with no light anywhere near it.
bool is_high_sentinel(const Image& image, float most) {
  const bool nines = most == 9999 || most == 99999 || most == 999999;
  if (!nines && most < 1e15F) {
    return false;
  }
  float next = 0;
  for (const float pixel : image.pixels) {
    next = pixel < most && pixel > next ? pixel : next;
  }
  return next > 0 && most > (nines ? 4 : 1e6) * next;
}

bool is_sentinel(float value) {
  constexpr std::array<float, 12> kRound{-1,    -99,      -99.9F, -99.99F, -999,   -999.9F,
                                         -9999, -9999.9F, -99999, -999999, -32767, -32768};
  return value < -1e8F || std::ranges::count(kRound, value) > 0;
}

/// Whether the value is further below the faintest of the other pixels than noise could put it.
bool is_far_below_sky(const Image& image, float value) {
  constexpr float kSigmas = 8;
  std::vector<float> others;
  std::vector<float> steps;
  const std::size_t stride = image.pixels.size() / 1024 * 2 + 1;
  for (std::size_t i = 1; i < image.pixels.size(); i += stride) {
    const float pixel = image.pixels[i];
    const float before = image.pixels[i - 1];
    if (pixel != value && before != value && std::isfinite(pixel - before)) {
      others.push_back(pixel);
      steps.push_back(std::abs(pixel - before));
    }
  }
  const auto quantile = [](std::vector<float>& values, Index percent) {
    const auto at = values.begin() + std::ssize(values) * percent / 100;
    std::ranges::nth_element(values, at);
    return *at;
  };
  if (others.size() < 32) {
    return false;
  }
  // The median step between neighbours is about one sigma.
  const float noise = quantile(steps, 50);
  return (noise > 0 || value < 0) && quantile(others, 3) - value > kSigmas * noise;
}

/// In a picture, zero is black, and dark corners are clipped to it.
bool is_eight_bit(const Image& image) {
  return std::ranges::all_of(image.pixels, [](float pixel) {
    return std::isnan(pixel) || (pixel >= 0 && pixel <= 255 && pixel == std::floor(pixel));
  });
}

/// Long lines of zeros, in an image that has hardly any others.
void mask_lines_of_zeros(Image& image, Index zeros) {
  constexpr Index kShortest = 12;
  std::vector<Index> found;
  const auto follow = [&](Index start, Index step, Index length) {
    for (Index i = 0, run = 0; i <= length; ++i) {
      if (i < length && image.pixels[start + i * step] == 0) {
        ++run;
        continue;
      }
      for (Index back = 1; run >= kShortest && back <= run; ++back) {
        found.push_back(start + (i - back) * step);
      }
      run = 0;
    }
  };
  for (Index x = 0; x < image.width; ++x) {
    follow(x, image.width, image.height);
  }
  for (Index y = 0; y < image.height; ++y) {
    follow(y * image.width, 1, image.width);
  }
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  if (20 * (zeros - std::ssize(found)) <= std::ssize(found)) {
    std::ranges::for_each(found, [&](Index i) { image.pixels[i] = NAN; });
  }
}

}  // namespace

void mask_dead_pixels(Image& image) {
  constexpr int kMaxSentinels = 4;
  Extremes found = extremes_of(image);
  for (int round = 0; round < kMaxSentinels; ++round) {
    const auto [least, most, mean, zeros] = found;
    // No light is further under the sky than the brightest is over it.
    const bool suspect = is_sentinel(least) || mean - least > 2 * (most - mean);
    if (is_high_sentinel(image, most)) {
      std::ranges::replace(image.pixels, most, NAN);
    } else if (least < 0 && suspect && is_far_below_sky(image, least)) {
      std::ranges::replace(image.pixels, least, NAN);
    } else {
      break;
    }
    found = extremes_of(image);
  }
  // Where zeros are many, they are an empty sky.
  const Index zeros = found.zeros;
  const bool few_zeros = zeros > 0 && 5 * zeros < std::ssize(image.pixels);
  if (few_zeros && is_far_below_sky(image, 0) && !is_eight_bit(image)) {
    std::ranges::replace(image.pixels, 0.F, NAN);
  } else if (few_zeros) {
    mask_lines_of_zeros(image, zeros);
  }
}

}  // namespace vqmorph
