#include "report/portrait.hpp"

#include <algorithm>
#include <cmath>

#include "prep/core.hpp"
#include "prep/filters.hpp"
#include "prep/prepare.hpp"
#include "prep/sky.hpp"

namespace vqmorph {
namespace {

/// `tone` gives 0 for black and 1 for white.
Picture draw(const Image& image, bool top_down, auto tone) {
  Picture picture{image.height, image.width, {}};
  for (Index y = 0; y < image.height; ++y) {
    for (Index x = 0; x < image.width; ++x) {
      const double grey = tone(image.at(top_down ? y : image.height - 1 - y, x));
      picture.pixels.push_back(grey > 0 ? std::lround(255 * std::min(grey, 1.0)) : 0);
    }
  }
  return picture;
}

Image framed(const Prepared& prepared) {
  constexpr double kRadii = 4;
  constexpr double kLeastHalfSide = 24;
  const Image& view = prepared.view;
  const Outline& outline = prepared.outline;
  const Index whole = std::min(view.height, view.width);
  if (std::isnan(outline.radius)) {
    return view;
  }
  const Index side =
      std::min<Index>(2 * std::llround(std::max(kRadii * outline.radius, kLeastHalfSide)), whole);
  const auto start = [&](double centre, Index length) {
    return std::clamp<Index>(std::llround(centre + 0.5) - side / 2, 0, length - side);
  };
  return crop(view, start(outline.y, view.height), start(outline.x, view.width), side, side);
}

}  // namespace

Picture draw_portrait(const io::Stamp& stamp) {
  std::vector<float> unused(kStampPixels);
  const Prepared prepared =
      prepare_stamp(stamp.image, stamp.recipe, {kContrastRecipe}, unused, stamp.boxed);
  const Sky sky = measure_sky(prepared.view);
  Image light = framed(prepared);
  for (float& pixel : light.pixels) {
    pixel = std::isfinite(pixel) ? static_cast<float>(pixel - sky.level) : 0;
  }
  const Image smooth = smoothed(light);
  const Core core = find_core(smooth);
  const double peak = std::max(1.15 * smooth.at(core.y, core.x), 5 * sky.sigma);
  const bool stretched =
      stamp.recipe == kContrastRecipe || ((stamp.flags & kNotLinear) != 0 && stamp.recipe.empty());
  const double softening = stretched ? peak / 2 : std::max(4 * sky.sigma, 0.02 * peak);
  const auto stretch = [&](double value) { return std::asinh((value + sky.sigma) / softening); };
  return draw(resized(light, kPortraitSide, kPortraitSide), stamp.top_down,
              [&, top = stretch(peak)](double value) { return stretch(value) / top; });
}

Picture draw_stamp(std::span<const float> stamp, double low, double high) {
  Image image(kStampSize, kStampSize);
  std::ranges::copy(stamp, image.pixels.begin());
  return draw(image, false, [&](double value) { return (value - low) / (high - low); });
}

}  // namespace vqmorph
