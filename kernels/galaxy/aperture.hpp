// Ellipses on an image, and the light inside them.
#pragma once

#include "kernels/galaxy/lists.hpp"

namespace vqmorph::galaxy {

/// A family of ellipses, told apart by their semi-major axis.
class Ellipse {
 public:
  VQ_HOST_DEVICE Ellipse(double centre_x, double centre_y, double ratio = 1, double major_angle = 0)
      : x(centre_x),
        y(centre_y),
        axis_ratio(ratio),
        angle(major_angle),
        cosine_(static_cast<float>(cos(major_angle))),
        sine_(static_cast<float>(sin(major_angle))),
        stretch_(static_cast<float>(1 / ratio)) {}

  /// That of the one through a point, which may be offset from its pixel's centre.
  [[nodiscard]] VQ_HOST_DEVICE float radius_at(int row, int column, float down = 0,
                                               float right = 0) const {
    const float dx = static_cast<float>(column) - static_cast<float>(x) + right;
    const float dy = static_cast<float>(row) - static_cast<float>(y) + down;
    const float along = cosine_ * dx + sine_ * dy;
    const float across = (cosine_ * dy - sine_ * dx) * stretch_;
    return sqrtf(along * along + across * across);
  }

  /// The part of the image that holds one of them.
  [[nodiscard]] VQ_HOST_DEVICE Rect around(Plane image, double radius) const {
    const auto edge = [](double place, int length) {
      return static_cast<int>(bounded<double>(place, 0, length));
    };
    const double across = radius * hypot(cos(angle), axis_ratio * sin(angle));
    const double down = radius * hypot(sin(angle), axis_ratio * cos(angle));
    return {edge(y - down + 1, image.height), edge(x - across + 1, image.width),
            edge(y + down + 1, image.height), edge(x + across + 1, image.width)};
  }

  double x;
  double y;
  double axis_ratio;
  double angle;

 private:
  float cosine_;
  float sine_;
  float stretch_;
};

/// The light and the area inside each ellipse, out to some limit. They are summed as integers,
/// which lanes can add in any order with the same result.
struct CurveOfGrowth {
  static constexpr double kStep = 0.25;
  static constexpr int kParts = 4;              ///< Along the side of a pixel that is divided.
  static constexpr float kUnitsAPeak = 0x1p26;  ///< Of light, in each such part.

  std::int64_t* fluxes;
  std::int64_t* areas;
  int size;
  bool whole;  ///< It goes out to the image's farthest corner.

  [[nodiscard]] VQ_HOST_DEVICE double reach() const { return kStep * (size - 1); }
  [[nodiscard]] VQ_HOST_DEVICE double flux(double radius) const {
    return at(fluxes, radius) / kUnitsAPeak;
  }

  /// The mean pixel in a thin ring.
  [[nodiscard]] VQ_HOST_DEVICE double brightness(double radius) const {
    const double spread = 0.05 * radius > 0.5 ? 0.05 * radius : 0.5;
    return (flux(radius + spread) - flux(radius - spread)) /
           (at(areas, radius + spread) - at(areas, radius - spread));
  }

  /// Where that first falls to a fifth of the mean inside; the reach if it never does.
  [[nodiscard]] VQ_TEAM double petrosian_radius(auto team) const {
    constexpr double kEta = 0.2;
    constexpr int kFirstBin = 4;
    const auto ratio = [&](int bin) {
      return brightness(kStep * bin) * at(areas, kStep * bin) / flux(kStep * bin);
    };
    const int found =
        first_where(team, kFirstBin, size, [&](int bin) { return ratio(bin) <= kEta; });
    if (found >= size) {
      return reach();
    }
    int earlier = found - 1;
    while (earlier >= kFirstBin && !is_finite(ratio(earlier))) {
      --earlier;
    }
    const double before = earlier < kFirstBin ? 1 : ratio(earlier);
    return kStep * (found - (kEta - ratio(found)) / (before - ratio(found)));
  }

  /// The least that holds this much light.
  [[nodiscard]] VQ_TEAM double radius_of(auto team, double light) const {
    const int bin = first_where(team, 0, size, [&](int i) { return flux(kStep * i) >= light; });
    const double radius = kStep * bin;
    return bin == 0 || bin == size
               ? NAN
               : radius - kStep * (flux(radius) - light) / (flux(radius) - flux(radius - kStep));
  }

  [[nodiscard]] VQ_HOST_DEVICE double at(const std::int64_t* curve, double radius) const {
    const auto place = bounded<double>(radius / kStep, 0, size - 1);
    const int bin = std::min(static_cast<int>(place), size - 2);
    return (static_cast<double>(curve[bin]) +
            (place - bin) * static_cast<double>(curve[bin + 1] - curve[bin])) /
           (kParts * kParts);
  }
};

/// Of light in units of its peak, out to `limit` or the image's farthest corner. If only rings
/// beyond `start` are wanted, it may leave out what is inside those.
VQ_STAGE CurveOfGrowth curve_of_growth(auto team, Scratch& kept, Plane light, Ellipse ellipse,
                                       double limit, double start = 0) {
  // Near the centre a ring is thinner than a pixel, so those pixels are divided.
  constexpr double kFineRadius = 8;
  constexpr int kParts = CurveOfGrowth::kParts;
  constexpr auto kBinsAPixel = static_cast<float>(1 / CurveOfGrowth::kStep);
  constexpr float kBrightest = 0x1p14;  // So that no sum overflows.
  const auto corner = bounded<double>(hypot(fmax(ellipse.x, light.width - 1 - ellipse.x),
                                            fmax(ellipse.y, light.height - 1 - ellipse.y)),
                                      0, 2.0 * (light.width + light.height));
  const auto fine_radius = static_cast<float>(kFineRadius / ellipse.axis_ratio);
  const auto reach = static_cast<float>(fmin(fmax(limit, double{fine_radius}), corner));
  const int size = static_cast<int>(reach * kBinsAPixel) + 2;
  const CurveOfGrowth curve{kept.take<std::int64_t>(size + 1), kept.take<std::int64_t>(size + 1),
                            size, !(reach < static_cast<float>(corner))};
  for_each(team, size + 1, [=](int i) { curve.fluxes[i] = curve.areas[i] = 0; });
  const auto bin_of = [=](float radius) {
    return static_cast<int>(bounded(radius * kBinsAPixel, 0.F, static_cast<float>(size - 1))) + 1;
  };
  const auto units_of = [=](List list, Scratch& into) {
    auto* units = into.take<std::int64_t>(list.size);
    team.each(list.size, [=](int i) {
      units[i] =
          static_cast<std::int64_t>(bounded(light.data[list.pixels[i]], -kBrightest, kBrightest) *
                                    CurveOfGrowth::kUnitsAPeak);
    });
    return units;
  };
  const auto add = [=](int bin, std::int64_t units, int parts) {
    team.add(curve.fluxes + bin, units * parts);
    team.add(curve.areas + bin, parts);
  };

  const auto hole = static_cast<float>(start);
  const bool hollow = hole > fine_radius + static_cast<float>(1 / ellipse.axis_ratio);
  const float inner = hollow ? hole : fine_radius;
  Scratch scratch = kept;
  const List coarse =
      collect(team, scratch, ellipse.around(light, reach + 1), light.pitch, [=](int y, int x) {
        const float radius = ellipse.radius_at(y, x);
        return kept_if(all(radius > inner, radius < reach), static_cast<Key>(bin_of(radius)));
      });
  const std::int64_t* units = units_of(coarse, scratch);
  for (int i = team.lane(); i < coarse.size; i += team.lanes()) {
    add(static_cast<int>(coarse.keys[i]), units[i], kParts * kParts);
  }
  scratch = kept;
  const List fine = collect(team, scratch, hollow ? Rect() : ellipse.around(light, fine_radius + 1),
                            light.pitch, [=](int y, int x) {
                              const float radius = ellipse.radius_at(y, x);
                              return kept_if(all(radius <= fine_radius, radius < reach), 1U);
                            });
  units = units_of(fine, scratch);
  for (int i = team.lane(); i < fine.size; i += team.lanes()) {
    const Pixel pixel{fine.pixels[i] / light.pitch, fine.pixels[i] % light.pitch};
    std::array<int, std::size_t{kParts} * kParts> parts{};
    VQ_VECTOR_LOOP for (int part = 0; part < kParts * kParts; ++part) {
      const auto offset = [](int step) {
        return (static_cast<float>(step) + 0.5F) / kParts - 0.5F;
      };
      parts[part] =
          bin_of(ellipse.radius_at(pixel.y, pixel.x, offset(part / kParts), offset(part % kParts)));
    }
    const std::int64_t own = units[i];
    VQ_UNROLL for (int part = 0; part < kParts * kParts; ++part) { add(parts[part], own, 1); }
  }
  accumulate(team, curve.fluxes, size);
  accumulate(team, curve.areas, size);
  return curve;
}

struct Petrosian {
  CurveOfGrowth curve;
  double radius;
};

/// With a curve that goes past so many times the radius, which is thought to be near `guess`.
VQ_STAGE Petrosian find_petrosian(auto team, Scratch& kept, Plane light, Ellipse ellipse,
                                  double guess, double times) {
  constexpr double kSpare = 2;
  for (double limit = 1.1 * times * guess + kSpare;;) {
    Scratch scratch = kept;
    const CurveOfGrowth curve = curve_of_growth(team, scratch, light, ellipse, limit);
    const double radius = curve.petrosian_radius(team);
    if (curve.whole || times * radius + kSpare < curve.reach()) {
      kept = scratch;
      return {curve, radius};
    }
    limit = fmax(1.6 * curve.reach(), 1.1 * times * radius + kSpare);
  }
}

}  // namespace vqmorph::galaxy
