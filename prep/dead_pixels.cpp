#include "prep/dead_pixels.hpp"

#include <array>
#include <numeric>

#include "kernels/galaxy/plane.hpp"

namespace vqmorph {
namespace {

struct Extremes {
  float least = INFINITY;
  float most = -INFINITY;
  double mean = 0;
  Index zeros = 0;
};

/// It keeps the same running sums on any processor, so that all round alike.
VQ_VECTORISED Extremes extremes_of(const Image& image) {
  constexpr Index kLanes = 32;
  std::array<float, kLanes> least;
  std::array<float, kLanes> most;
  std::array<float, kLanes> sums{};
  std::array<int, kLanes> counts{};
  std::array<int, kLanes> zeros{};
  least.fill(INFINITY);
  most.fill(-INFINITY);
  const auto add = [&](const float* pixels, Index count) {
    VQ_VECTOR_LOOP for (Index i = 0; i < count; ++i) {
      const bool valid = galaxy::is_finite(pixels[i]);
      const float pixel = galaxy::kept_if(valid, pixels[i]);
      least[i] = std::min(least[i], pixel + galaxy::kept_if(!valid, INFINITY));
      most[i] = std::max(most[i], pixel - galaxy::kept_if(!valid, INFINITY));
      sums[i] += pixel;
      counts[i] += valid ? 1 : 0;
      zeros[i] += pixels[i] == 0 ? 1 : 0;
    }
  };
  const Index size = std::ssize(image.pixels);
  for (Index first = 0; first + kLanes <= size; first += kLanes) {
    add(image.pixels.data() + first, kLanes);
  }
  add(image.pixels.data() + size / kLanes * kLanes, size % kLanes);
  return {std::ranges::min(least), std::ranges::max(most),
          std::accumulate(sums.begin(), sums.end(), 0.0) /
              std::accumulate(counts.begin(), counts.end(), 0.0),
          std::accumulate(zeros.begin(), zeros.end(), Index{0})};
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
VQ_VECTORISED bool is_eight_bit(const Image& image) {
  int others = 0;
  for (const float pixel : image.pixels) {
    const auto level = static_cast<float>(static_cast<int>(galaxy::bounded(pixel, 0.F, 255.F)));
    others |= galaxy::all(pixel != level, !std::isnan(pixel)) ? 1 : 0;
  }
  return others == 0;
}

/// Long lines of zeros, in an image that has hardly any others.
VQ_VECTORISED void mask_lines_of_zeros(Image& image, Index zeros) {
  constexpr Index kShortest = 12;
  const Index size = std::ssize(image.pixels);
  const Index width = image.width;
  // A byte a pixel, with room for a line to start before the first or end after the last.
  const Index margin = kShortest * width;
  std::vector<std::uint8_t> memory(3 * (size + 2 * margin));
  std::uint8_t* __restrict zero = &memory[margin];
  std::uint8_t* __restrict starts = zero + size + 2 * margin;
  std::uint8_t* __restrict in_line = starts + size + 2 * margin;
  const float* pixels = image.pixels.data();
  for (Index i = 0; i < size; ++i) {
    zero[i] = pixels[i] == 0 ? 1 : 0;
  }
  for (const bool down : {false, true}) {
    const Index step = down ? width : 1;
    VQ_VECTOR_LOOP for (Index i = 0; i < size; ++i) {
      std::uint8_t all = 1;
      VQ_UNROLL for (Index k = 0; k < kShortest; ++k) { all &= zero[i + k * step]; }
      starts[i] = all;
    }
    for (Index end = width; !down && end <= size; end += width) {
      std::fill(starts + end - std::min(width, kShortest - 1), starts + end, 0);
    }
    VQ_VECTOR_LOOP for (Index i = 0; i < size; ++i) {
      std::uint8_t any = in_line[i];
      VQ_UNROLL for (Index k = 0; k < kShortest; ++k) { any |= starts[i - k * step]; }
      in_line[i] = any;
    }
  }
  if (const Index found = std::accumulate(in_line, in_line + size, 0);
      20 * (zeros - found) <= found) {
    for (Index i = 0; i < size; ++i) {
      image.pixels[i] = in_line[i] != 0 ? NAN : image.pixels[i];
    }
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
