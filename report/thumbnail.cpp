#include "report/thumbnail.hpp"

#include <algorithm>
#include <cmath>

#include "prep/filters.hpp"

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

Picture draw_thumbnail(Observation galaxy, bool linear, bool top_down) {
  // Only the findings are wanted, so the stamp is as small as it can be.
  const bool finished = is_standardised(galaxy.prepared_by);
  const StampShape shape{finished ? galaxy.image.width : 1};
  std::vector<float> unused(shape.count());
  galaxy.other_bands.clear();
  const Prepared prepared = prepare_stamp(std::move(galaxy), {&kContrastStamps}, {unused, shape});
  const Sky sky = prepared.sky;
  Image light = framed(prepared);
  for (float& pixel : light.pixels) {
    pixel = std::isfinite(pixel) ? static_cast<float>(pixel - sky.level) : 0;
  }
  const double peak = std::max(1.15 * prepared.peak, 5 * sky.sigma);
  const double softening = linear && !finished ? std::max(4 * sky.sigma, 0.02 * peak) : peak / 2;
  const auto stretch = [&](double value) {
    return std::asinh((value + sky.sigma / 2) / softening);
  };
  return draw(resized(light, kThumbnailSide, kThumbnailSide), top_down,
              [&, top = stretch(peak)](double value) { return stretch(value) / top; });
}

Picture draw_stamp(std::span<const float> stamp, StampShape shape, double low, double high) {
  Image image(shape.side, shape.side);
  for (Index i = 0; i < shape.side * shape.side; ++i) {
    image.pixels[i] = stamp[i * shape.bands];
  }
  return draw(image, false, [&](double value) { return (value - low) / (high - low); });
}

}  // namespace vqmorph
