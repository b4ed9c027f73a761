#include "prep/standardise.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.hpp"
#include "prep/core.hpp"
#include "prep/filters.hpp"
#include "prep/neighbours.hpp"
#include "prep/scene.hpp"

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
constexpr double kLeastAxisRatio = 0.5;
/// Damps the finest noise, which tells more of how an image was resampled than of its galaxy.
constexpr std::array kDamping{0.17F, 0.66F, 0.17F};

/// Whether something within `reach` of the galaxy's core, and apart from it, is brighter.
bool outshone(const Image& smooth, Pixel core, double reach) {
  constexpr double kApart = 4;
  for (Index y = 0; y < smooth.height; ++y) {
    for (Index x = 0; x < smooth.width; ++x) {
      if (smooth.at(y, x) > smooth.at(core.y, core.x)) {
        if (const double away = std::hypot(y - core.y, x - core.x); away > kApart && away < reach) {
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
void resample(const Image& light, const Outline& outline, double along, double across,
              std::span<float> stamp) {
  const double cosine = std::cos(outline.angle);
  const double sine = std::sin(outline.angle);
  const Index fine = std::max<Index>(static_cast<Index>(along + 0.75), 1);
  const double middle = static_cast<double>(fine * kStampSize - 1) / 2;
  std::ranges::fill(stamp, 0.F);
  for (Index y = 0; y < fine * kStampSize; ++y) {
    const double v = (static_cast<double>(y) - middle) * across / static_cast<double>(fine);
    for (Index x = 0; x < fine * kStampSize; ++x) {
      const double u = (static_cast<double>(x) - middle) * along / static_cast<double>(fine);
      stamp[y / fine * kStampSize + x / fine] +=
          interpolate(light, outline.y + sine * u + cosine * v, outline.x + cosine * u - sine * v) /
          static_cast<float>(fine * fine);
    }
  }
}

}  // namespace

Findings standardise(const Image& image, bool sky_removed, const Preprocessing& settings,
                     std::span<float> stamp) {
  const Field field(image);
  auto [light, smooth, noise] = set_scene(image, sky_removed);

  const Core core = find_core(smooth);
  // With nothing at the centre there is only the sky to show, on the scale of what else there is.
  const double highest = std::ranges::max(smooth.pixels);
  const double peak = smooth.at(core.y, core.x) > 0 ? smooth.at(core.y, core.x) : highest;
  if (highest <= 0 || !std::isfinite(highest)) {
    fail(
        "it is blank: within the largest circle about its centre, nothing stands out from the sky");
  }

  if (settings.deblend) {
    remove_neighbours(light, smooth, core.y * light.width + core.x, std::max(noise, 1e-3 * peak),
                      kNeighbourRatio);
  }
  light = filtered(light, kDamping);
  stretch(light, peak,
          settings.stretch ? std::max(kSofteningInNoise * noise, kSofteningInPeaks * peak)
                           : 100 * peak);
  const Outline outline =
      fit_outline(light, core.off_centre ? static_cast<double>(core.x) : field.x,
                  core.off_centre ? static_cast<double>(core.y) : field.y, field.radius / 8,
                  0.48 * field.radius);
  const double along = 2 * (settings.resize ? kExtent * outline.radius : field.radius) / kStampSize;
  const double squeeze = settings.round ? std::max(outline.axis_ratio, kLeastAxisRatio) : 1;
  resample(light, outline, along, along * squeeze, stamp);
  return {outline, outshone(smooth, core, surroundings(outline)) ? kBrighterNeighbour : 0};
}

}  // namespace vqmorph
