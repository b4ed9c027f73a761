#include "pipeline/moved_galaxy.hpp"

#include <algorithm>
#include <numbers>

#include "base/error.hpp"
#include "measure/psf.hpp"
#include "prep/filters.hpp"
#include "prep/sky.hpp"
#include "sim/observe.hpp"

namespace vqmorph {
namespace {

using Mixture = MovedGalaxy::Mixture;

Mixture mixture_of(const Psf& psf, double scale) {
  Mixture mixture;
  for (const Psf::Part& part : psf.parts) {
    mixture.emplace_back(part.weight, scale * scale * (part.xx + part.yy) / 2);
  }
  return mixture;
}

Mixture convolved(const Mixture& first, const Mixture& second) {
  Mixture both;
  for (const auto& [weight, variance] : first) {
    for (const auto& [other_weight, other_variance] : second) {
      both.emplace_back(weight * other_weight, variance + other_variance);
    }
  }
  return both;
}

double height_of(const Mixture& mixture, double radius) {
  double sum = 0;
  for (const auto& [weight, variance] : mixture) {
    sum += variance > 0 ? weight / variance * std::exp(-radius * radius / (2 * variance)) : 0;
  }
  return sum / (2 * std::numbers::pi);
}

bool is_wider(const Mixture& mixture, double fwhm) {
  return 2 * height_of(mixture, fwhm / 2) > height_of(mixture, 0);
}

/// The Moffat profile that widens a PSF to this FWHM.
Mixture kernel_between(const Mixture& psf, double fwhm) {
  constexpr int kHalvings = 20;
  const Psf shape = psf_of({.seeing = 1});
  double width = 0;
  for (int i = 1; i <= kHalvings; ++i) {
    const double trial = width + std::ldexp(fwhm, -i);
    width = is_wider(convolved(psf, mixture_of(shape, trial)), fwhm) ? width : trial;
  }
  return mixture_of(shape, width);
}

Image blurred(const Image& image, const Mixture& kernel) {
  Image sum(image.height, image.width);
  for (const auto& [weight, variance] : kernel) {
    std::ranges::transform(
        sum.pixels, gaussian_blurred(image, std::sqrt(variance)).pixels, sum.pixels.begin(),
        [share = static_cast<float>(weight)](float a, float b) { return a + share * b; });
  }
  return sum;
}

/// From second differences, which a galaxy that fills its image hardly moves. They reach past the
/// correlation that resampling leaves.
double pixel_noise(const Image& image) {
  constexpr Index kReach = 3;
  constexpr double kMedianOfUnitNoise = 1.652;
  std::vector<float> steps;
  for (Index y = 0; y < image.height; ++y) {
    for (Index x = kReach; x + kReach < image.width; ++x) {
      steps.push_back(
          std::abs(2 * image.at(y, x) - image.at(y, x - kReach) - image.at(y, x + kReach)));
    }
  }
  std::erase_if(steps, [](float step) { return !(step > 0); });
  const auto middle = steps.begin() + std::ssize(steps) / 2;
  std::ranges::nth_element(steps, middle);
  return steps.empty() ? 0 : *middle / kMedianOfUnitNoise;
}

/// In the middle of a square of zeros.
Image framed(const Image& image, Index side) {
  Image frame(side, side);
  const Index margin = (side - image.width) / 2;
  for (Index y = 0; y < side; ++y) {
    for (Index x = 0; x < side; ++x) {
      const bool inside = image.contains(y - margin, x - margin);
      const float pixel = inside ? image.at(y - margin, x - margin) : 0;
      frame.at(y, x) = std::isfinite(pixel) ? pixel : 0;
    }
  }
  return frame;
}

}  // namespace

double angular_distance(double redshift) {
  constexpr int kSteps = 256;
  constexpr double kMatter = 0.3;
  const double step = redshift / kSteps;
  double comoving = 0;
  for (int i = 0; i < kSteps; ++i) {
    comoving += step / std::sqrt(kMatter * std::pow(1 + (i + 0.5) * step, 3) + 1 - kMatter);
  }
  return comoving / (1 + redshift);
}

MovedGalaxy::MovedGalaxy(Image image, const Psf& psf, const Move& move)
    : old_psf_(mixture_of(psf, 1 / move.shrink)), kernel_(kernel_between(old_psf_, move.seeing)) {
  constexpr double kLeeway = 1.03;
  constexpr double kFadedShare = 0.05;
  if (psf.fwhm / move.shrink > kLeeway * move.seeing) {
    fail<UnusableGalaxy>("its own seeing would be {:.3g} of the new pixels, which is over {:.3g}",
                         psf.fwhm / move.shrink, move.seeing);
  }
  image = with_usable_centre(std::move(image), false);
  fill_holes(image);
  Sky sky = measure_sky(image);
  sky.sigma = std::min(sky.sigma, pixel_noise(image));
  noise_ = move.noise > 0 ? move.noise : sky.sigma;
  old_noise_ = sky.sigma * move.gain / move.shrink;
  if (old_noise_ > kLeeway * noise_) {
    fail<UnusableGalaxy>("its own noise would be {:.3g} in the new pixels, which is over {:.3g}",
                         old_noise_, noise_);
  }
  // The image fades out at its edges, so that they do not show.
  Image kept(image.height, image.width);
  const double fade = kFadedShare * static_cast<double>(std::min(image.height, image.width));
  for (Index y = 0; y < image.height; ++y) {
    for (Index x = 0; x < image.width; ++x) {
      const Index inside = std::min({x + 1, y + 1, image.width - x, image.height - y});
      float& pixel = image.at(y, x);
      const double share = std::min(static_cast<double>(inside) / fade, 1.0);
      kept.at(y, x) = std::isfinite(pixel) ? static_cast<float>(share) : 0;
      pixel =
          std::isfinite(pixel) ? static_cast<float>(share * move.gain * (pixel - sky.level)) : 0;
    }
  }
  const auto half = static_cast<Index>(
      std::ceil(static_cast<double>(std::max(image.height, image.width)) / move.shrink / 2));
  light_ = rescaled(image, move.shrink, 2 * half);
  kept_ = rescaled(kept, move.shrink, 2 * half);
}

Image MovedGalaxy::observe(Index side, Random& random) const {
  Image image = blurred(framed(light_, side), kernel_);
  const Image kept = framed(kept_, side);
  Image fresh(side, side);
  std::ranges::generate(fresh.pixels, [&] { return static_cast<float>(noise_ * random.normal()); });
  // The old noise has been blurred with the galaxy, so less is added on the scales that it fills.
  const Image smooth = blurred(fresh, kernel_);
  for (std::size_t i = 0; i < image.pixels.size(); ++i) {
    const double filled = noise_ > 0 ? std::min(kept.pixels[i] * old_noise_ / noise_, 1.0) : 0;
    image.pixels[i] += static_cast<float>(fresh.pixels[i] -
                                          (1 - std::sqrt(1 - filled * filled)) * smooth.pixels[i]);
  }
  return image;
}

Image MovedGalaxy::psf(Index side) const {
  const Mixture pixel{{1, 1.0 / 12}};
  const Mixture whole = convolved(convolved(old_psf_, kernel_), pixel);
  Image star(side, side);
  const Index middle = side / 2;
  for (Index y = 0; y <= middle; ++y) {
    for (Index x = 0; x <= middle; ++x) {
      star.at(middle - y, middle - x) = star.at(middle - y, middle + x) =
          star.at(middle + y, middle - x) = star.at(middle + y, middle + x) =
              static_cast<float>(height_of(whole, std::hypot(x, y)));
    }
  }
  return star;
}

}  // namespace vqmorph
