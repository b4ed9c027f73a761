// Stored checkpoints know their galaxies by a checksum of these stamps, so on the CPU not even the
// rounding may change.
#pragma once

#include "kernels/galaxy/deblend.hpp"
#include "kernels/galaxy/elementary.hpp"
#include "kernels/galaxy/moments.hpp"
#include "kernels/galaxy/resample.hpp"
#include "kernels/galaxy/sky.hpp"

namespace vqmorph::galaxy {

/// No stage holds more planes than this at once. A list counts as two.
inline constexpr Index kStandardisePlanes = 20;

VQ_HOST_DEVICE inline Index scratch_bytes(const Standardise& op) {
  return kStandardisePlanes * plane_bytes_for(op) + 6 * Scratch::plane_bytes(op.side, op.side) +
         kSortBytes + (1 << 15);
}

/// Damps the finest noise, which tells more of how an image was resampled than of its galaxy.
VQ_TEAM Plane damped(auto team, Scratch& scratch, Plane light) {
  return filtered<3>(team, scratch, light, {0.17F, 0.66F, 0.17F});
}

/// The asinh of each pixel over the softening, over `top`. Where a pixel is the same as in `known`,
/// whose result was `stretched`, it is not worked out again.
VQ_STAGE Plane stretch(auto team, Scratch& kept, Plane light, double softening, float top,
                       Plane known, Plane stretched) {
  constexpr float kBrightest = 1.5;  // In the galaxy's peaks.
  const Plane result = kept.like(team, light);
  Scratch scratch = kept;
  const bool any = known.data != nullptr;
  const List fresh =
      collect(team, scratch, light.all(), light.pitch,
              [=, known = any ? known : light, stretched = any ? stretched : light](int y, int x) {
                result(y, x) = kept_if(any, stretched(y, x));
                return kept_if(light(y, x) != kept_if(any, known(y, x)), key_of(light(y, x)));
              });
  // Each step is a loop of its own, so that a processor can overlap its turns.
  auto* values = scratch.take<float>(fresh.size);
  auto* results = scratch.take<float>(fresh.size);
  team.each(fresh.size, [=, by = static_cast<decltype(team)::Real>(softening)](int i) {
    values[i] = static_cast<float>(value_of(fresh.keys[i]) / by);
  });
  const auto scaled = [=](float asinh) { return bounded(asinh / top, -kBrightest, kBrightest); };
  team.each(fresh.size, [=](int i) { results[i] = small_asinh(values[i]); });
  team.each(fresh.size, [=](int i) { results[i] = scaled(results[i]); });
  team.each(fresh.size, [=, limit = team.series_limit()](int i) {
    result.data[fresh.pixels[i]] =
        fabsf(values[i]) < limit ? results[i] : scaled(asinhf(values[i]));
  });
  team.sync();
  return result;
}

/// Whether something within `reach` of the galaxy's nucleus, and apart from it, is brighter.
VQ_STAGE bool outshone(auto team, Plane smooth, Pixel nucleus, double reach) {
  constexpr int kApart = 4;
  const float own = smooth(nucleus.y, nucleus.x);
  const auto beyond = static_cast<int>(fmin(ceil(reach * reach), 1e9));
  const auto half = static_cast<int>(reach) + 1;
  const Rect near{std::max(nucleus.y - half, 0), std::max(nucleus.x - half, 0),
                  std::min(nucleus.y + half, smooth.height),
                  std::min(nucleus.x + half, smooth.width)};
  return count_where(team, near, [=](int y, int x) {
           const int squared =
               (x - nucleus.x) * (x - nucleus.x) + (y - nucleus.y) * (y - nucleus.y);
           return all(smooth(y, x) > own, squared > kApart * kApart, squared < beyond);
         }) > 0;
}

/// The galaxy `number` of the batch.
VQ_STAGE Findings standardise(auto team, Scratch scratch, const Standardise& op, Index number) {
  // The stretch is linear below the greater of these: multiples of the noise and of the peak. An
  // image that is already stretched spans few multiples of its noise, and so is left nearly alone.
  constexpr double kSofteningInNoise = 28;
  constexpr double kSofteningInPeaks = 0.05;
  constexpr double kNeighbourRatio = 1.15;  // Of a peak to its saddle, for it to be taken out.
  // A flatter galaxy is left partly flat, so that edge-on discs can still be told.
  constexpr double kMinAxisRatio = 0.5;
  const BatchedImage given = op.images.data[number];
  const StampStyle style = op.style;
  const auto load = [&](Scratch& into, Index band) {
    return load_plane(team, into, given.pixels + band * given.height * given.width, given.height,
                      given.width);
  };
  const auto sky_of = [&](Scratch spare, Plane band) {
    return given.sky_removed ? 0 : rim_level(team, spare, band);
  };

  const Plane image = load(scratch, 0);
  const double level = sky_of(scratch, image);
  const Plane light = subtract_sky(team, scratch, image, level);
  const Plane smooth = smoothed(team, scratch, light);
  const Sky sky{level, blurred_noise(team, scratch, image, smooth)};
  const Nucleus nucleus = find_nucleus(smooth);
  // With nothing at the centre there is only the sky to show, on the scale of what else there is.
  const float most = highest(team, smooth, [=](int y, int x) {
    return is_finite(smooth(y, x)) ? smooth(y, x) : INFINITY;
  });
  const double peak = smooth(nucleus.y, nucleus.x) > 0 ? smooth(nucleus.y, nucleus.x) : most;
  if (most <= 0 || !is_finite(most)) {
    return {{}, 0, sky, 0};
  }

  const double softening =
      style.stretch ? fmax(kSofteningInNoise * sky.sigma, kSofteningInPeaks * peak) : 100 * peak;
  const auto top = static_cast<float>(asinh(peak / softening));
  const auto cleaned = [&](Scratch& into, Plane band, bool deblend) {
    return damped(team, into,
                  deblend ? without_neighbours(team, into, band, smooth, nucleus,
                                               fmax(sky.sigma, 1e-3 * peak), kNeighbourRatio)
                          : band);
  };
  const Plane alone = cleaned(scratch, light, style.deblend);
  const Plane stretched = stretch(team, scratch, alone, softening, top, {}, {});
  const InscribedCircle field(image.height, image.width);
  const AdaptiveMoments moments = fit_adaptive_moments(
      team, scratch, stretched, nucleus.off_centre ? nucleus.x : field.x,
      nucleus.off_centre ? nucleus.y : field.y, field.radius / 8, 0.48 * field.radius);
  for (Index band = 0; band < op.bands && op.side > 0; ++band) {
    Scratch own = scratch;
    Plane shown = stretched;
    if (band > 0 || style.fisheye) {
      const Plane other = band == 0 ? image : load(own, band);
      const Plane plain = band == 0 ? light : subtract_sky(team, own, other, sky_of(own, other));
      shown = stretch(team, own, cleaned(own, plain, style.deblend && !style.fisheye), softening,
                      top, alone, stretched);
    }
    const StampBand stamp{op.stamps.data + Index{given.slot} * op.side * op.side * op.bands + band,
                          static_cast<int>(op.side), static_cast<int>(op.bands)};
    if (style.fisheye) {
      resample_fisheye(team, own, shown, moments, stamp);
    } else {
      const double along = 2 * (style.resize ? kExtent * moments.radius : field.radius) /
                           static_cast<double>(op.side);
      resample(team, shown, moments, along,
               along * (style.round ? fmax(moments.axis_ratio, kMinAxisRatio) : 1), stamp);
    }
  }
  return {moments, outshone(team, smooth, nucleus, surroundings(moments)) ? kBrighterNeighbour : 0,
          sky, peak};
}

}  // namespace vqmorph::galaxy
