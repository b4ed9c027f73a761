#include "prep/standardise.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.hpp"
#include "prep/background.hpp"
#include "prep/filters.hpp"
#include "prep/fisheye.hpp"
#include "prep/neighbours.hpp"
#include "prep/nucleus.hpp"

namespace vqmorph {
namespace {

/// The stretch is linear below the greater of these: multiples of the noise and of the peak. An
/// image that is already stretched spans few multiples of its noise, and so is left nearly alone.
constexpr double kSofteningInNoise = 28;
constexpr double kSofteningInPeaks = 0.05;
/// In the galaxy's peaks.
constexpr float kBrightest = 1.5;
/// Of a peak to its saddle, for it to be taken out.
constexpr double kNeighbourRatio = 1.15;
/// A flatter galaxy is left partly flat, so that edge-on discs can still be told.
constexpr double kMinAxisRatio = 0.5;
/// Damps the finest noise, which tells more of how an image was resampled than of its galaxy.
constexpr std::array kDamping{0.17F, 0.66F, 0.17F};

/// Whether something within `reach` of the galaxy's nucleus, and apart from it, is brighter.
bool outshone(const Image& smooth, Pixel nucleus, double reach) {
  constexpr double kApart = 4;
  for (Index y = 0; y < smooth.height; ++y) {
    for (Index x = 0; x < smooth.width; ++x) {
      if (smooth.at(y, x) > smooth.at(nucleus.y, nucleus.x)) {
        if (const double away = std::hypot(y - nucleus.y, x - nucleus.x);
            away > kApart && away < reach) {
          return true;
        }
      }
    }
  }
  return false;
}

/// The peak becomes 1.
void stretch(Image& light, double peak, double softening) {
  const auto top = static_cast<float>(std::asinh(peak / softening));
  for (float& pixel : light.pixels) {
    pixel = std::clamp(std::asinh(static_cast<float>(pixel / softening)) / top, -kBrightest,
                       kBrightest);
  }
}

/// A stamp's pixel covers `along` x `across` of the image's. Where that is much more than one, it
/// is the mean of several samples.
void resample(const Image& light, const AdaptiveMoments& moments, double along, double across,
              StampSpan stamp, Index band) {
  const Index side = stamp.shape.side;
  const double cosine = std::cos(moments.angle);
  const double sine = std::sin(moments.angle);
  const Index fine = std::max<Index>(static_cast<Index>(along + 0.75), 1);
  const double middle = static_cast<double>(fine * side - 1) / 2;
  for (Index y = 0; y < fine * side; ++y) {
    const double v = (static_cast<double>(y) - middle) * across / static_cast<double>(fine);
    for (Index x = 0; x < fine * side; ++x) {
      const double u = (static_cast<double>(x) - middle) * along / static_cast<double>(fine);
      stamp.values[(y / fine * side + x / fine) * stamp.shape.bands + band] +=
          interpolate(light, moments.y + sine * u + cosine * v, moments.x + cosine * u - sine * v) /
          static_cast<float>(fine * fine);
    }
  }
}

}  // namespace

Findings standardise(const Image& image, bool sky_removed, const Preprocessing& settings,
                     StampSpan stamp, std::span<const Image> other_bands) {
  const InscribedCircle field(image);
  const BackgroundSubtracted first = subtract_background(image, sky_removed);
  const Image& smooth = first.smooth;
  const Sky sky = first.sky;

  const Nucleus nucleus = find_nucleus(smooth);
  // With nothing at the centre there is only the sky to show, on the scale of what else there is.
  const double highest = std::ranges::max(smooth.pixels);
  const double peak =
      smooth.at(nucleus.y, nucleus.x) > 0 ? smooth.at(nucleus.y, nucleus.x) : highest;
  if (highest <= 0 || !std::isfinite(highest)) {
    fail<UnusableGalaxy>(
        "it is blank: within the largest circle about its centre, nothing stands out from the sky");
  }

  const auto cleaned = [&](Image band, bool deblend) {
    if (deblend) {
      remove_neighbours(band, smooth, nucleus.y * band.width + nucleus.x,
                        std::max(sky.sigma, 1e-3 * peak), kNeighbourRatio);
    }
    band = filtered(band, kDamping);
    stretch(band, peak,
            settings.stretch ? std::max(kSofteningInNoise * sky.sigma, kSofteningInPeaks * peak)
                             : 100 * peak);
    return band;
  };
  const Image light = cleaned(first.light, settings.deblend);
  const AdaptiveMoments moments =
      fit_adaptive_moments(light, nucleus.off_centre ? static_cast<double>(nucleus.x) : field.x,
                           nucleus.off_centre ? static_cast<double>(nucleus.y) : field.y,
                           field.radius / 8, 0.48 * field.radius);
  const double along = 2 * (settings.resize ? kExtent * moments.radius : field.radius) /
                       static_cast<double>(stamp.shape.side);
  const double squeeze = settings.round ? std::max(moments.axis_ratio, kMinAxisRatio) : 1;
  std::ranges::fill(stamp.values, 0.F);
  for (Index band = 0; band <= std::ssize(other_bands); ++band) {
    const Image other =
        band == 0 ? Image() : subtract_background(other_bands[band - 1], sky_removed).light;
    if (settings.method->fisheye) {
      resample_fisheye(cleaned(band == 0 ? first.light : other, false), moments, stamp, band);
    } else {
      resample(band == 0 ? light : cleaned(other, settings.deblend), moments, along,
               along * squeeze, stamp, band);
    }
  }
  return {moments, outshone(smooth, nucleus, surroundings(moments)) ? kBrighterNeighbour : 0, sky,
          peak};
}

}  // namespace vqmorph
