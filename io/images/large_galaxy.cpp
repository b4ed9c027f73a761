#include "io/images/large_galaxy.hpp"

#include <array>
#include <numbers>
#include <span>

namespace vqmorph::io {
namespace {

/// Of a square of a sixteenth of the side, about a point that is so many of its own sides from the
/// centre. NaN if it has no data.
double mean_about(const Image& image, double squares, double angle) {
  const Index side = image.width / 16;
  const double distance = squares * static_cast<double>(side);
  const Index top = std::llround(distance * std::sin(angle)) + (image.height - side) / 2;
  const Index left = std::llround(distance * std::cos(angle)) + (image.width - side) / 2;
  double sum = 0;
  double count = 0;
  for (Index y = top; y < top + side; ++y) {
    for (const float pixel : std::span(image.pixels).subspan(y * image.width + left, side)) {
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
  constexpr double kNear = 2.5;
  constexpr double kFar = 7.5;
  constexpr int kAround = 40;
  constexpr int kAxes = 12;
  // Of 341 enlarged real galaxies that needed a wider view, 339 passed both.
  constexpr double kSigmas = 3;
  constexpr double kShareOfCentre = 0.05;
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
