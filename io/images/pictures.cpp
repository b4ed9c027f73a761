#include "io/images/pictures.hpp"

#include <bitset>

namespace vqmorph::io {
namespace {

/// The finite pixels of a grid of at most 24 x 24.
std::vector<float> grid_of(const Image& image) {
  constexpr Index kPoints = 24;
  std::vector<float> pixels;
  for (Index y = 0; y < image.height; y += ceil_div(image.height, kPoints)) {
    for (Index x = 0; x < image.width; x += ceil_div(image.width, kPoints)) {
      if (std::isfinite(image.at(y, x))) {
        pixels.push_back(image.at(y, x));
      }
    }
  }
  return pixels;
}

float centre_of(const Image& image) {
  constexpr Index kReach = 3;
  float sum = 0;
  float count = 0;
  for (Index y = image.height / 2 - kReach; y <= image.height / 2 + kReach; ++y) {
    for (Index x = image.width / 2 - kReach; x <= image.width / 2 + kReach; ++x) {
      const bool valid = image.contains(y, x) && std::isfinite(image.at(y, x));
      sum += valid ? image.at(y, x) : 0;
      count += valid ? 1 : 0;
    }
  }
  return count > 0 ? sum / count : NAN;
}

/// The value of white, if the sky is nearer to that than to black, and the centre is darker than
/// nineteen twentieths of the picture, and by more than the noise.
std::optional<float> white_of_negative(const Image& image) {
  std::vector<float> grid = grid_of(image);
  const float centre = centre_of(image);
  const auto darker = std::ranges::count_if(grid, [=](float pixel) { return !(pixel > centre); });
  if (20 * darker >= std::ssize(grid)) {
    return std::nullopt;
  }
  std::ranges::sort(grid);
  const float sky = grid[grid.size() / 2];
  const float whole_white = grid.back() <= 255 ? 255.F : 65535.F;
  const float white = grid.back() <= 1 ? 1.F : whole_white;
  const bool negative = 2 * sky > white && sky - centre > 2 * (grid[grid.size() * 9 / 10] - sky);
  return negative ? std::optional(white) : std::nullopt;
}

}  // namespace

bool is_in_255ths(const Image& image) {
  constexpr std::size_t kFewestLevels = 16;
  std::bitset<256> levels;
  for (const float pixel : image.pixels) {
    const float level = std::nearbyint(255 * pixel);
    if (std::isnan(pixel)) {
      continue;
    }
    if (level < 0 || level > 255 || std::abs(255 * pixel - level) > 1e-4F) {
      return false;
    }
    levels.set(static_cast<std::size_t>(level));
  }
  return levels.count() > kFewestLevels;
}

void make_positive(Stamp& stamp) {
  if (const std::optional<float> white = white_of_negative(stamp.image)) {
    for_each_band(stamp, [top = *white](Image& band) {
      std::ranges::transform(band.pixels, band.pixels.begin(),
                             [=](float pixel) { return top - pixel; });
    });
  }
}

}  // namespace vqmorph::io
