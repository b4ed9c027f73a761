#include "io/images/large_galaxy.hpp"

#include <array>
#include <numbers>
#include <span>

namespace vqmorph::io {
namespace {

constexpr Index kSquare = 16;

/// Of the square about a point that is so far from the centre. NaN if it has no data.
double mean_about(const Image& image, double distance, double angle) {
  const Index top = std::llround(distance * std::sin(angle)) + (image.height - kSquare) / 2;
  const Index left = std::llround(distance * std::cos(angle)) + (image.width - kSquare) / 2;
  double sum = 0;
  double count = 0;
  for (Index y = top; y < top + kSquare; ++y) {
    for (const float pixel : std::span(image.pixels).subspan(y * image.width + left, kSquare)) {
      sum += std::isfinite(pixel) ? pixel : 0;
      count += std::isfinite(pixel) ? 1 : 0;
    }
  }
  return count > 0 ? sum / count : NAN;
}

double median_of(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::ranges::sort(values);
  return values.empty() ? NAN : values[values.size() / 2];
}

}  // namespace

bool may_outgrow_its_view(const Image& cutout) {
  constexpr double kNear = 40;
  constexpr double kFar = static_cast<double>(kUsualView - kSquare) / 2;
  constexpr int kAround = 40;
  constexpr int kAxes = 12;
  constexpr double kSigmas = 2;
  constexpr double kShareOfCentre = 0.03;
  if (cutout.height != kUsualView || cutout.width != kUsualView) {
    return false;
  }
  std::vector<double> rim;
  std::vector<double> steps;
  for (int i = 0; i < kAround; ++i) {
    rim.push_back(mean_about(cutout, kFar, 2 * std::numbers::pi * i / kAround));
    steps.push_back(i > 0 ? std::abs(rim[i] - rim[i - 1]) : NAN);
  }
  const double sky = median_of(rim);
  // The median step between neighbours is about one sigma.
  const double least =
      sky + std::max(kSigmas * median_of(steps), kShareOfCentre * (mean_about(cutout, 0, 0) - sky));
  for (int i = 0; i < kAxes; ++i) {
    const double angle = std::numbers::pi * i / kAxes;
    const std::array sides{mean_about(cutout, kNear, angle), mean_about(cutout, -kNear, angle)};
    // A side that is off the frame says nothing.
    if (std::fmin(sides[0], sides[1]) > least) {
      return true;
    }
  }
  return false;
}

}  // namespace vqmorph::io
