#include "report/thumbnail.hpp"

#include <algorithm>
#include <cmath>

#include "prep/filters.hpp"
#include "prep/nucleus.hpp"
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
  constexpr double kMinHalfSide = 24;
  const Image& view = prepared.view;
  const AdaptiveMoments& moments = prepared.moments;
  const Index whole = std::min(view.height, view.width);
  if (std::isnan(moments.radius)) {
    return view;
  }
  const Index side =
      std::min<Index>(2 * std::llround(std::max(kRadii * moments.radius, kMinHalfSide)), whole);
  const auto start = [&](double centre, Index length) {
    return std::clamp<Index>(std::llround(centre + 0.5) - side / 2, 0, length - side);
  };
  return crop(view, start(moments.y, view.height), start(moments.x, view.width), side, side);
}

}  // namespace

Picture draw_thumbnail(const io::Stamp& stamp) {
  std::vector<float> unused(kStampPixels);
  const Prepared prepared =
      prepare_stamp(stamp.image, stamp.recipe, {kContrastRecipe}, unused, stamp.boxed);
  const Sky sky = measure_sky(prepared.view);
  Image light = framed(prepared);
  for (float& pixel : light.pixels) {
    pixel = std::isfinite(pixel) ? static_cast<float>(pixel - sky.level) : 0;
  }
  const Image smooth = smoothed(light);
  const Nucleus nucleus = find_nucleus(smooth);
  const double peak = std::max(1.15 * smooth.at(nucleus.y, nucleus.x), 5 * sky.sigma);
  const bool stretched =
      stamp.recipe == kContrastRecipe || ((stamp.flags & kNotLinear) != 0 && stamp.recipe.empty());
  const double softening = stretched ? peak / 2 : std::max(4 * sky.sigma, 0.02 * peak);
  const auto stretch = [&](double value) { return std::asinh((value + sky.sigma) / softening); };
  return draw(resized(light, kThumbnailSide, kThumbnailSide), stamp.top_down,
              [&, top = stretch(peak)](double value) { return stretch(value) / top; });
}

Picture draw_stamp(std::span<const float> stamp, double low, double high) {
  Image image(kStampSize, kStampSize);
  std::ranges::copy(stamp, image.pixels.begin());
  return draw(image, false, [&](double value) { return (value - low) / (high - low); });
}

}  // namespace vqmorph
