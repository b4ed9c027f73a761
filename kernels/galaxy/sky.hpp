// Two estimates of the sky: one to measure by, and one for stamps.
#pragma once

#include "base/findings.hpp"
#include "kernels/galaxy/lists.hpp"

namespace vqmorph::galaxy {

/// The median and deviation of a sorted list's values from `first` to `last`. It works in double
/// precision: the variance of fluxes near 1e-20 underflows a float.
VQ_STAGE Sky describe(auto team, const Key* keys, int first, int last) {
  const int size = last - first;
  const double median =
      (double{value_of(keys[first + (size - 1) / 2])} + value_of(keys[first + size / 2])) / 2;
  const auto [sum, squares] = team.sum(Rect{0, first, 1, last}, [=](int /*y*/, int i) {
    const double offset = value_of(keys[i]) - median;
    return std::array{offset, offset * offset};
  });
  return {median, sqrt(fmax(0.0, squares / size - (sum / size) * (sum / size)))};
}

/// The first place from `first` to `last` whose value is not `below`.
VQ_TEAM int partition_point(const Key* keys, int first, int last, auto below) {
  while (first < last) {
    if (const int middle = first + (last - first) / 2; below(value_of(keys[middle]))) {
      first = middle + 1;
    } else {
      last = middle;
    }
  }
  return first;
}

/// The least rectangle that holds every valid pixel.
VQ_STAGE Rect valid_bounds(auto team, Plane image) {
  // One more than the furthest that a valid pixel goes in each direction.
  const auto furthest = [&](auto place) {
    return static_cast<int>(highest(team, image, [=](int y, int x) {
      return kept_if(is_finite(image(y, x)), static_cast<float>(place(y, x)));
    }));
  };
  return {image.height - furthest([=](int y, int /*x*/) { return image.height - y; }),
          image.width - furthest([=](int /*y*/, int x) { return image.width - x; }),
          furthest([](int y, int /*x*/) { return y + 1; }),
          furthest([](int /*y*/, int x) { return x + 1; })};
}

/// The median and deviation of the outer eighth of the valid area, clipped at three sigma until
/// nothing more falls out. Where a galaxy fills that too, its faintest part and the noise between
/// pixels.
VQ_STAGE Sky border_sky(auto team, Scratch scratch, Plane image) {
  constexpr int kMaxRounds = 20;
  constexpr int kReach = 3;
  constexpr double kMedianOfUnitNoise = 1.652;
  const Rect valid = has_holes(team, image) ? valid_bounds(team, image) : image.all();
  if (valid.bottom == 0) {
    return {};
  }
  const int rows = (valid.bottom - valid.top + 7) / 8;
  const int columns = (valid.right - valid.left + 7) / 8;
  const Rect inner{valid.top + rows, valid.left + columns, valid.bottom - rows,
                   valid.right - columns};
  const auto if_on_border = [=](int y, int x, float value) {
    const bool inside = all(y >= inner.top, y < inner.bottom, x >= inner.left, x < inner.right);
    return kept_if(all(!inside, is_finite(value)), key_of(value));
  };

  // Second differences, which a smooth galaxy hardly moves. They reach three pixels, past the
  // correlation that resampling leaves. The noise is 0 if most are 0, as in sparse counts.
  Scratch brief = scratch;
  const List steps = collect(team, brief, image.all(), 0, [=](int y, int x) {
    const float step = fabsf(2 * image(y, x) - image(y, x - kReach) - image(y, x + kReach));
    return kept_if(all((x + y) % 4 == 0, x >= kReach, x + kReach < image.width),
                   if_on_border(y, x, step));
  });
  const double noise =
      steps.size == 0 ? 0 : value_at(team, brief, steps, steps.size / 2) / kMedianOfUnitNoise;

  const List border =
      sorted(team, scratch, collect(team, scratch, image.all(), 0, [=](int y, int x) {
               return if_on_border(y, x, image(y, x));
             }));
  int first = 0;
  int last = border.size;
  Sky sky = describe(team, border.keys, first, last);
  for (int round = 0; round < kMaxRounds; ++round) {
    const int low = partition_point(border.keys, first, last,
                                    [=](float value) { return value < sky.level - 3 * sky.sigma; });
    const int high = partition_point(
        border.keys, first, last, [=](float value) { return value <= sky.level + 3 * sky.sigma; });
    if (high - low == last - first || high == low) {
      break;
    }
    first = low;
    last = high;
    sky = describe(team, border.keys, first, last);
  }
  // A border that varies far more than its noise is the galaxy, and its faintest part is the
  // nearest thing to sky that there is.
  return noise > 0 && sky.sigma > 4 * noise ? Sky{value_of(border.keys[border.size / 20]), noise}
                                            : sky;
}

/// Of value(y, x) over the image's valid pixels between two shares of the field's radius. NaN if
/// there are none.
VQ_STAGE float ring_quantile(auto team, Scratch scratch, Plane image, double inner, double outer,
                             double share, auto value) {
  const InscribedCircle field(image.height, image.width);
  if (field.radius == 0) {
    return NAN;
  }
  const int least = InscribedCircle::least_measure(
      inner * field.radius, [=](double distance) { return distance / field.radius > inner; });
  const int beyond = InscribedCircle::least_measure(
      outer * field.radius, [=](double distance) { return !(distance / field.radius < outer); });
  const List ring = collect(team, scratch, image.all(), 0, [=](int y, int x) {
    const int measure = field.measure(y, x);
    return kept_if(all(measure >= least, measure < beyond, is_finite(image(y, x))),
                   key_of(value(y, x)));
  });
  return ring.size == 0 ? NAN : value_at(team, scratch, ring, static_cast<int>(share * ring.size));
}

/// The sky of a stamp is below the rim's median, which the galaxy and its neighbours raise.
VQ_STAGE double rim_level(auto team, Scratch scratch, Plane image) {
  const float level =
      ring_quantile(team, scratch, image, 0.8, 1, 0.3, [=](int y, int x) { return image(y, x); });
  return is_finite(level) ? level : border_sky(team, scratch, image).level;
}

/// The image less its sky, with no missing pixels, and zero outside its field.
VQ_STAGE Plane subtract_sky(auto team, Scratch& scratch, Plane image, double sky) {
  const InscribedCircle field(image.height, image.width);
  using Real = decltype(team)::Real;
  const auto diameter = static_cast<int>(2 * field.radius);
  const int inner = std::max(diameter - 2, 0) * std::max(diameter - 2, 0);
  const Plane light = scratch.like(team, image);
  // The field fades out over its last pixel. Those pixels, and the missing ones, are few.
  Scratch brief = scratch;
  const List few = collect(team, brief, image.all(), image.pitch, [=](int y, int x) {
    const int measure = field.measure(y, x);
    const bool inside = measure < diameter * diameter;
    light(y, x) = kept_if(inside, static_cast<float>(image(y, x) - static_cast<Real>(sky)));
    return kept_if(all(inside, !all(measure < inner, is_finite(image(y, x)))), 1U);
  });
  for_each(team, few.size, [=](int i) {
    const int y = few.pixels[i] / image.pitch;
    const int x = few.pixels[i] % image.pitch;
    const double pixel =
        is_finite(image(y, x)) ? image(y, x) : mean_of_neighbours(image, y, x, sky);
    light(y, x) =
        static_cast<float>(bounded(field.radius - field.distance(y, x), 0.0, 1.0) * (pixel - sky));
  });
  return light;
}

/// The deviation of white noise that would vary `smooth` as much. The scatter of single pixels
/// would include the galaxy's slope, and falls by a third when an image is resampled. The
/// difference between two blurs has little of either fault.
VQ_STAGE double blurred_noise(auto team, Scratch scratch, Plane image, Plane smooth) {
  constexpr double kMedianOfUnitNoise = 0.0725;
  const Plane twice = smoothed(team, scratch, smooth);
  const float median = ring_quantile(team, scratch, image, 0.6, 0.87, 0.5, [=](int y, int x) {
    return fabsf(smooth(y, x) - twice(y, x));
  });
  return median >= 0 ? median / kMedianOfUnitNoise : 0;
}

}  // namespace vqmorph::galaxy
