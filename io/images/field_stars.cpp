#include "io/images/field_stars.hpp"

#include <array>
#include <numbers>
#include <optional>
#include <span>

#include "io/images/psf_image.hpp"

namespace vqmorph::io {
namespace {

constexpr Index kWindow = 14;  // Of the window in which a source is sized.

struct Star {
  double x;
  double y;
  double sigma;  ///< Of the round Gaussian that fits it best,
  double flux;   ///< and the light under that.
};

/// Of those that are finite. It is NaN if none is.
float finite_median(std::vector<float> values) {
  std::erase_if(values, [](float value) { return !std::isfinite(value); });
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return values.empty() ? NAN : *middle;
}

float median_of_border(const Image& image) {
  std::vector<float> border;
  for (Index i = 0; i < image.width; ++i) {
    border.insert(border.end(), {image.at(0, i), image.at(image.height - 1, i), image.at(i, 0),
                                 image.at(i, image.width - 1)});
  }
  return finite_median(std::move(border));
}

/// Less its sky. What is outside the field is missing.
Image square_about(const Image& field, Index y, Index x, Index reach) {
  Image part(2 * reach + 1, 2 * reach + 1, NAN);
  for (Index i = 0; i < std::ssize(part.pixels); ++i) {
    const Index row = y - reach + i / part.width;
    const Index column = x - reach + i % part.width;
    part.pixels[i] = field.contains(row, column) ? field.at(row, column) : NAN;
  }
  const float sky = median_of_border(part);
  std::ranges::for_each(part.pixels, [=](float& pixel) { pixel -= sky; });
  return part;
}

/// By adaptive moments. Nothing if it is long, has holes, or is as sharp as a cosmic ray.
std::optional<Star> size_up(const Image& field, Index y, Index x) {
  constexpr Index kSide = 2 * kWindow + 1;
  const Image part = square_about(field, y, x, kWindow);
  Star star{kWindow, kWindow, 1.5, 0};
  for (int round = 0; round < 30 && star.sigma > 0.5 && star.sigma < kWindow / 3.0; ++round) {
    std::array<double, kSide> across{};
    for (Index i = 0; i < kSide; ++i) {
      across.at(i) = std::exp(-std::pow((static_cast<double>(i) - star.x) / star.sigma, 2) / 2);
    }
    std::array<double, 6> sums{};
    for (Index row = 0; row < kSide; ++row) {
      const double dy = static_cast<double>(row) - star.y;
      const double down = std::exp(-std::pow(dy / star.sigma, 2) / 2);
      for (Index column = 0; column < kSide && down > 1e-4; ++column) {
        const double dx = static_cast<double>(column) - star.x;
        const double weight = down * across.at(column);
        const double own = weight > 1e-4 ? weight * part.at(row, column) : 0;
        sums = {sums[0] + own,           sums[1] + own * dx,      sums[2] + own * dy,
                sums[3] + own * dx * dx, sums[4] + own * dx * dy, sums[5] + own * dy * dy};
      }
    }
    const double before = star.sigma;
    star = {star.x + sums[1] / sums[0], star.y + sums[2] / sums[0],
            std::sqrt((sums[3] + sums[5]) / sums[0]), sums[0]};
    if (std::abs(star.sigma / before - 1) < 2e-3 && round > 5) {
      const bool good = std::hypot(sums[3] - sums[5], 2 * sums[4]) < 0.15 * (sums[3] + sums[5]) &&
                        std::hypot(star.x - kWindow, star.y - kWindow) < 1.5 && star.flux > 0;
      star.x += static_cast<double>(x - kWindow);
      star.y += static_cast<double>(y - kWindow);
      return good ? std::optional(star) : std::nullopt;
    }
  }
  return std::nullopt;
}

std::vector<Star> bright_sources(const Image& field) {
  constexpr std::size_t kEnough = 1500;
  constexpr float kLeastPeak = 15;  // In the noise of a pixel.
  constexpr Index kAside = 7;
  std::vector<float> steps;
  for (std::size_t i = kAside; i < field.pixels.size(); i += 1 + field.pixels.size() / 9973) {
    const float step = std::abs(field.pixels[i] - field.pixels[i - kAside]);
    steps.push_back(step > 0 ? step : NAN);
  }
  const float least = kLeastPeak * finite_median(std::move(steps)) / 0.954F;
  std::vector<Star> found;
  for (Index y = kWindow; y < field.height - kWindow && found.size() < kEnough; ++y) {
    for (Index x = kWindow; x < field.width - kWindow; ++x) {
      const float peak = field.at(y, x);
      bool highest = peak - field.at(y, x - kAside) > least;
      for (Index i = 0; highest && i < 25; ++i) {
        const float other = field.at(y - 2 + i / 5, x - 2 + i % 5);
        highest = i < 12 ? other < peak : other <= peak;
      }
      if (const auto star = highest ? size_up(field, y, x) : std::nullopt) {
        found.push_back(*star);
      }
    }
  }
  return found;
}

/// The stellar locus: the narrow range of sizes that holds the most, among those that have few
/// sources that are smaller, and far fewer just above.
std::vector<Star> stars_among(std::vector<Star> sources) {
  constexpr double kSpread = 1.12;
  constexpr Index kFewest = 5;
  std::ranges::sort(sources, {}, &Star::sigma);
  std::span<const Star> best;
  for (auto first = sources.begin(); first != sources.end(); ++first) {
    const auto from = [&](double steps) {
      return std::ranges::lower_bound(sources, first->sigma * std::pow(kSpread, steps), {},
                                      &Star::sigma);
    };
    const Index count = from(1) - first;
    if (count >= std::max(kFewest, std::ssize(best) + 1) && 2 * (from(2) - from(1)) < count &&
        3 * (first - sources.begin()) < count) {
      best = {first, from(1)};
    }
  }
  return {best.begin(), best.end()};
}

/// Moved onto the central pixel by Lanczos interpolation, and divided by its flux.
Image centred(const Image& field, const Star& star, Index reach) {
  constexpr Index kLobes = 3;
  const auto x = static_cast<Index>(star.x);
  const auto y = static_cast<Index>(star.y);
  Image image = square_about(field, y, x, reach + kLobes);
  // Each pass filters along the rows, and transposes.
  for (const double shift : {star.x - static_cast<double>(x), star.y - static_cast<double>(y)}) {
    Image next(2 * reach + 1, image.height);
    for (Index tap = 1 - kLobes; tap <= kLobes; ++tap) {
      const double t = std::numbers::pi * (static_cast<double>(tap) - shift) + 1e-9;
      const auto weight = static_cast<float>(kLobes * std::sin(t) * std::sin(t / kLobes) /
                                             (t * t * std::sqrt(star.flux)));
      for (Index i = 0; i < std::ssize(next.pixels); ++i) {
        next.pixels[i] += weight * image.at(i % next.width, i / next.width + kLobes + tap);
      }
    }
    image = std::move(next);
  }
  return image;
}

}  // namespace

std::shared_ptr<const PsfImage> psf_of_stars(const Image& field) {
  constexpr std::size_t kStacked = 15;
  constexpr double kChangeOverField = 0.04;
  std::vector<Star> stars = stars_among(bright_sources(field));
  if (stars.empty()) {
    return nullptr;
  }
  const Index reach = std::llround(12 * stars[stars.size() / 2].sigma);
  std::ranges::stable_sort(stars, std::greater(), &Star::flux);
  std::vector<Image> images;
  for (const Star& star : std::span(stars).first(std::min(stars.size(), kStacked))) {
    images.push_back(centred(field, star, reach));
  }
  Image stack = images.front();
  std::vector<float> values(images.size());
  for (std::size_t i = 0; i < stack.pixels.size(); ++i) {
    std::ranges::transform(images, values.begin(), [=](const Image& own) { return own.pixels[i]; });
    stack.pixels[i] = finite_median(values);
  }
  return as_psf(std::move(stack), 1, kChangeOverField);
}

}  // namespace vqmorph::io
