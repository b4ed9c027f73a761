#include "report/thumbnail.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "kernels/cpu/galaxies.hpp"
#include "prep/filters.hpp"
#include "prep/missing.hpp"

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

/// `view` is on the pixels of the galaxy's own.
Image framed(const Image& view, const AdaptiveMoments& moments, double sky) {
  constexpr double kRadii = 4;
  constexpr double kMinHalfSide = 24;
  const Index whole = std::min(view.height, view.width);
  const auto above_sky = [&](Image light) {
    for (float& pixel : light.pixels) {
      pixel = std::isfinite(pixel) ? static_cast<float>(pixel - sky) : 0;
    }
    return resized(light, kThumbnailSide, kThumbnailSide);
  };
  if (std::isnan(moments.radius)) {
    return above_sky(view);
  }
  const Index side =
      std::min<Index>(2 * std::llround(std::max(kRadii * moments.radius, kMinHalfSide)), whole);
  const auto start = [&](double centre, Index length) {
    return std::clamp<Index>(std::llround(centre + 0.5) - side / 2, 0, length - side);
  };
  return above_sky(
      crop(view, start(moments.y, view.height), start(moments.x, view.width), side, side));
}

/// Each channel is the grey level times that band's share of the light, as in Lupton et al. 2004,
/// so the stretch changes no hue. Light under `faint` is mostly noise, and is left grey.
Picture tinted(const Picture& grey, std::span<const Image> colours, const Prepared& prepared,
               double faint, bool top_down) {
  const Image& view = prepared.view;
  const auto unbinned = [&](Index length) {
    return std::llround(static_cast<double>(length) * prepared.scale);
  };
  std::vector<Image> bands;
  for (const Image& colour : colours) {
    Image band = resized(crop_centre(colour, unbinned(view.height), unbinned(view.width)),
                         view.height, view.width);
    fill_holes(band);
    bands.push_back(cpu::smoothed(framed(band, prepared.moments, cpu::rim_level(band))));
  }
  Picture picture{grey.height, grey.width, {}, 3};
  for (Index i = 0; i < grey.height * grey.width; ++i) {
    const Index y = top_down ? i / grey.width : grey.height - 1 - i / grey.width;
    const auto light = [&](Index band) {
      return std::max(bands[band].at(y, i % grey.width), 0.F) + faint;
    };
    const double mean = (light(0) + light(1) + light(2)) / 3;
    const double most = std::max({light(0), light(1), light(2)});
    const double gain = std::min(grey.pixels[i] / mean, 255 / most);
    for (Index band = 0; band < 3; ++band) {
      picture.pixels.push_back(static_cast<std::uint8_t>(std::lround(gain * light(band))));
    }
  }
  return picture;
}

}  // namespace

Picture draw_thumbnail(Observation galaxy, bool linear, bool top_down,
                       std::span<const Image> colours) {
  const bool finished = is_standardised(galaxy.prepared_by);
  const StampSpan no_stamp{{}, {galaxy.image.width}};
  galaxy.other_bands.clear();
  const Prepared prepared = prepare_stamp(std::move(galaxy), {&kContrastStamps}, no_stamp);
  const Sky sky = prepared.sky;
  const double peak = std::max(1.15 * prepared.peak, 5 * sky.sigma);
  const double softening = linear && !finished ? std::max(4 * sky.sigma, 0.02 * peak) : peak / 2;
  const auto stretch = [&](double value) {
    return std::asinh((value + sky.sigma / 2) / softening);
  };
  Picture picture = draw(framed(prepared.view, prepared.moments, sky.level), top_down,
                         [&, top = stretch(peak)](double value) { return stretch(value) / top; });
  if (!colours.empty()) {
    // A band that is blank leaves the picture grey.
    failure_of([&] {
      picture = tinted(picture, colours, prepared, std::max(2 * sky.sigma, 0.01 * peak), top_down);
    });
  }
  return picture;
}

Picture draw_stamp(std::span<const float> stamp, StampShape shape, double low, double high) {
  Image image(shape.side, shape.side);
  for (Index i = 0; i < shape.side * shape.side; ++i) {
    image.pixels[i] = stamp[i * shape.bands];
  }
  return draw(image, false, [&](double value) { return (value - low) / (high - low); });
}

}  // namespace vqmorph
