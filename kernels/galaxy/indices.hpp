// The non-parametric indices, as Lotz, Primack & Madau (2004) define them. `light` has no sky.
#pragma once

#include "kernels/galaxy/boxcar.hpp"
#include "kernels/galaxy/segment.hpp"

namespace vqmorph::galaxy {

inline constexpr double kAperture = 1.5;  ///< In Petrosian radii.

/// The image turned by 180 degrees about its own centre.
VQ_STAGE Plane turned(auto team, Scratch& scratch, Plane light) {
  const Plane result = scratch.like(team, light);
  fill(team, result,
       [=](int y, int x) { return light(light.height - 1 - y, light.width - 1 - x); });
  return result;
}

/// The light at the point opposite a pixel, through a centre; NaN if that is outside the image. It
/// reads the `turned` image, since loops vectorise better forwards.
class Mirror {
 public:
  VQ_HOST_DEVICE Mirror(Plane turned, double x, double y)
      : turned_(turned),
        x_(turned.width - 2 -
           static_cast<int>(bounded<double>(floor(2 * x), -1, 2 * turned.width))),
        y_(turned.height - 2 -
           static_cast<int>(bounded<double>(floor(2 * y), -1, 2 * turned.height))),
        across_(static_cast<float>(2 * x - floor(2 * x))),
        down_(static_cast<float>(2 * y - floor(2 * y))) {}

  [[nodiscard]] VQ_HOST_DEVICE float opposite(int y, int x) const {
    return between(turned_, y_ + y, x_ + x, 1 - down_, 1 - across_);
  }

  /// With the same weights, from this pixel of the light and the three after it.
  [[nodiscard]] VQ_HOST_DEVICE float after(Plane light, int y, int x) const {
    return between(light, y, x, down_, across_);
  }

 private:
  /// A column that is outside runs on into another row, which the margin has.
  VQ_HOST_DEVICE static float between(Plane image, int y, int x, float down, float across) {
    const int top = bounded(y, 0, image.height - 1);
    const int columns = kept_if(all(y >= 0, y + 1 < image.height), image.width - 1);
    const auto line = [&](int row) {
      return image(row, x) + across * (image(row, x + 1) - image(row, x));
    };
    return line(top) + down * (line(top + 1) - line(top)) +
           kept_if(static_cast<unsigned>(x) >= static_cast<unsigned>(columns), NAN);
  }

  Plane turned_;
  int x_;
  int y_;
  float across_;
  float down_;
};

/// The mean size of value(y, x) on the sky: outside the aperture or, if that leaves too little, in
/// the corners. It comes from the median, so that stars do not count.
VQ_STAGE double mean_size_on_sky(auto team, Scratch scratch, Plane light, Ellipse circle,
                                 double radius, auto value) {
  constexpr double kMeanOverMedian = 1.183;  // Of the size of a normal variable.
  constexpr int kEnough = 2000;
  const auto least = static_cast<float>(fmin(radius, std::min(light.height, light.width) / 2.0));
  const int thousands = light.height * light.width / kEnough + 1;
  const auto step = static_cast<int>(sqrt(static_cast<double>(thousands)));
  const auto key = [=, per_step = 1 / static_cast<float>(step)](int y, int x) {
    const float found = value(y, x);
    const bool on_grid = static_cast<int>((static_cast<float>(x) + 0.5F) * per_step) * step == x;
    // A pixel of exactly 0 is one that was missing.
    return kept_if(all(on_grid, is_finite(found), light(y, x) != 0, circle.radius_at(y, x) > least),
                   key_of(fabsf(found)));
  };
  const List sizes = collect(team, scratch, light.all(), 0, key, step);
  return sizes.size == 0 ? 0 : kMeanOverMedian * value_at(team, scratch, sizes, sizes.size / 2);
}

VQ_STAGE float mismatch(auto team, Plane light, Plane aperture, Rect rect, Mirror mirror) {
  return team.sum(rect, [=](int row, int column) {
    const float other = mirror.opposite(row, column);
    return std::array{aperture(row, column) *
                      fabsf(light(row, column) - kept_if(is_finite(other), other))};
  })[0];
}

/// The centre, near that of the circle or of `other`, about which the light is most nearly
/// symmetric.
VQ_STAGE Ellipse centre_of_symmetry(auto team, Scratch scratch, Plane light, Ellipse circle,
                                    Ellipse other, double radius) {
  constexpr int kMaxMoves = 12;
  const Rect rect = circle.around(light, radius);
  const Plane aperture = scratch.like(team, light);
  team.pixels(rect, [=](int y, int x) {
    aperture(y, x) = circle.radius_at(y, x) < static_cast<float>(radius) ? 1.F : 0.F;
  });
  const Plane other_way = turned(team, scratch, light);
  float least = mismatch(team, light, aperture, rect, {other_way, circle.x, circle.y});
  const auto move_to = [&](double x, double y) {
    const float found = mismatch(team, light, aperture, rect, {other_way, x, y});
    if (!(found < least)) {
      return 0;
    }
    least = found;
    circle.x = x;
    circle.y = y;
    return 1;
  };
  move_to(other.x, other.y);
  int moves = 0;
  for (double step = 0.4; step > 0.02 && moves < kMaxMoves;) {
    const int before = moves;
    moves += move_to(circle.x + step, circle.y);
    moves += move_to(circle.x - step, circle.y);
    moves += move_to(circle.x, circle.y + step);
    moves += move_to(circle.x, circle.y - step);
    step /= moves == before ? 2 : 1;
  }
  return circle;
}

/// This and `smoothness` subtract what the noise outside the aperture would give. `petrosian` is
/// circular.
VQ_STAGE double asymmetry(auto team, Scratch scratch, Plane light, Ellipse circle,
                          double petrosian) {
  constexpr int kUncorrelated = 4;
  const Mirror mirror(turned(team, scratch, light), circle.x, circle.y);
  const auto radius = static_cast<float>(kAperture * petrosian);
  const double noise = mean_size_on_sky(team, scratch, light, circle, radius, [=](int y, int x) {
    return light(y, x) - mirror.after(light, y, x + kUncorrelated);
  });
  const auto [difference, total, count] = team.sum(circle.around(light, radius), [=](int y, int x) {
    const float other = mirror.opposite(y, x);
    const bool counts = all(is_finite(other), circle.radius_at(y, x) < radius);
    return std::array{kept_if(counts, fabsf(light(y, x) - other)),
                      kept_if(counts, fabsf(light(y, x))), kept_if(counts, 1.F)};
  });
  return (difference - count * noise) / total;
}

VQ_STAGE double smoothness(auto team, Scratch scratch, Plane light, Ellipse circle,
                           double petrosian) {
  constexpr double kWidth = 0.25;  // Of the filter, and of the centre that is left out.
  const Plane blurred = boxcar(team, scratch, light, kWidth * petrosian, 1);
  const auto inner = static_cast<float>(kWidth * petrosian);
  const auto outer = static_cast<float>(kAperture * petrosian);
  // Only excesses count, and they are half of the noise.
  const double noise = mean_size_on_sky(team, scratch, light, circle, outer,
                                        [=](int y, int x) { return light(y, x) - blurred(y, x); }) /
                       2;
  const auto [clumps, total, count] = team.sum(circle.around(light, outer), [=](int y, int x) {
    const float radius = circle.radius_at(y, x);
    const bool counts = all(radius > inner, radius < outer);
    const float excess = light(y, x) - blurred(y, x);
    return std::array{kept_if(all(counts, excess > 0), excess), kept_if(counts, light(y, x)),
                      kept_if(counts, 1.F)};
  });
  return total > 0 ? (clumps - count * noise) / total : NAN;
}

/// How the light is shared among a galaxy's pixels.
struct Inequality {
  double gini;
  double m20;
  double mean;
};

VQ_STAGE Inequality inequality(auto team, Scratch scratch, Plane light, Segment segment,
                               Pixel nucleus) {
  using Real = decltype(team)::Real;
  const Plane inside = segment.inside;
  const List sizes =
      sorted(team, scratch, collect(team, scratch, segment.bounds, light.pitch, [=](int y, int x) {
               return kept_if(inside(y, x) > 0, key_of(fabsf(light(y, x))));
             }));
  const auto [weighted, total] = team.sum(row_of(sizes.size), [=](int /*y*/, int i) {
    const Real size = value_of(sizes.keys[i]);
    return std::array{static_cast<Real>(2 * i + 1 - sizes.size) * size, size};
  });
  const Ellipse centre = moments_of(team, light, segment, nucleus);
  const auto squared = [centre_y = static_cast<Real>(centre.y),
                        centre_x = static_cast<Real>(centre.x)](int y, int x) {
    const Real dx = static_cast<Real>(x) - centre_x;
    const Real dy = static_cast<Real>(y) - centre_y;
    return dx * dx + dy * dy;
  };
  const auto [flux, moment] = team.sum(segment.bounds, [=](int y, int x) {
    const Real value = inside(y, x) * light(y, x);
    return std::array{value, value * squared(y, x)};
  });
  // Equal pixels, as in a saturated core, count for equal shares of what is left.
  double brightest = 0;
  double left = 0.2 * flux;
  for (int i = sizes.size - 1; left > 0 && i >= 0;) {
    double held = 0;
    double own = 0;
    for (const Key key = sizes.keys[i]; i >= 0 && sizes.keys[i] == key; --i) {
      const int pixel = sizes.pixels[i];
      const double value = light.data[pixel] > 0 ? light.data[pixel] : 0;
      held += value;
      own += value * squared(pixel / light.pitch, pixel % light.pitch);
    }
    brightest += held > left ? own * left / held : own;
    left -= held;
  }
  return {weighted / (double{total} * (sizes.size - 1)), log10(brightest / moment),
          double{flux} / sizes.size};
}

}  // namespace vqmorph::galaxy
