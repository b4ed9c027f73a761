#include "sim/observe.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace vqmorph {
namespace {

/// Blurs down the columns and transposes, so two calls make the whole blur.
Image blur_and_transpose(const Image& image, double sigma) {
  const auto reach = static_cast<Index>(3.5 * sigma) + 1;
  std::vector<float> taps;
  for (Index offset = -reach; offset <= reach; ++offset) {
    const double away = static_cast<double>(offset) / sigma;
    taps.push_back(static_cast<float>(std::exp(-std::min(away * away / 2, 20.0))));
  }
  const float total = std::reduce(taps.begin(), taps.end());
  Image result(image.width, image.height);
  std::vector<float> sums(image.width);
  for (Index y = 0; y < image.height; ++y) {
    std::ranges::fill(sums, 0.F);
    for (Index offset = -reach; offset <= reach; ++offset) {
      const float* row =
          &image.pixels[std::clamp<Index>(y + offset, 0, image.height - 1) * image.width];
      const float tap = taps[offset + reach] / total;
      for (Index x = 0; x < image.width; ++x) {
        sums[x] += tap * row[x];
      }
    }
    for (Index x = 0; x < image.width; ++x) {
      result.at(x, y) = sums[x];
    }
  }
  return result;
}

}  // namespace

Image gaussian_blurred(const Image& image, double sigma) {
  return sigma > 0 ? blur_and_transpose(blur_and_transpose(image, sigma), sigma) : image;
}

double Conditions::fwhm() const {
  const auto at = [&](double width) {
    const auto part = [&](double own) {
      return std::exp2(-width * width / (own * own)) / (own * own);
    };
    return (1 - wings - halo) * part(1) + wings * part(wing_width) + halo * part(2 * wing_width);
  };
  // The wings move the half maximum so little that a straight line finds it.
  return seeing * (1 + 0.1 * (at(1) - at(0) / 2) / (at(1) - at(1.1)));
}

Image observe(const Image& light, const Conditions& conditions, Random& random) {
  const double sigma = conditions.seeing / 2.354820045;
  Image image = gaussian_blurred(light, sigma);
  const auto wider = [&](double share, double times) {
    return share > 0 ? gaussian_blurred(light, times * conditions.wing_width * sigma) : image;
  };
  const Image wings = wider(conditions.wings, 1);
  const Image halo = wider(conditions.halo, 2);
  Image noise(image.height, image.width);
  std::ranges::generate(noise.pixels, [&] { return static_cast<float>(random.normal()); });
  noise = gaussian_blurred(noise, conditions.correlation);
  for (std::size_t i = 0; i < image.pixels.size(); ++i) {
    const double share = image.pixels[i] + conditions.wings * (wings.pixels[i] - image.pixels[i]) +
                         conditions.halo * (halo.pixels[i] - image.pixels[i]);
    const double expected = conditions.sky + conditions.counts * std::max(share, 0.0);
    image.pixels[i] =
        static_cast<float>(expected + conditions.noise * std::sqrt(expected) * noise.pixels[i]);
  }
  return image;
}

}  // namespace vqmorph
