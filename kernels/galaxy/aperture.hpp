// Ellipses on an image, and the light inside them.
#pragma once

#include "kernels/galaxy/lists.hpp"
#include "kernels/galaxy/moments.hpp"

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
    return {edge(y - radius + 1, image.height), edge(x - radius + 1, image.width),
            edge(y + radius + 1, image.height), edge(x + radius + 1, image.width)};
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

/// The light and the area inside each ellipse, out to the image's farthest corner.
struct CurveOfGrowth {
  static constexpr double kStep = 0.25;

  double* fluxes;
  double* areas;
  int size;

  [[nodiscard]] VQ_HOST_DEVICE double reach() const { return kStep * (size - 1); }
  [[nodiscard]] VQ_HOST_DEVICE double flux(double radius) const { return at(fluxes, radius); }

  /// The mean pixel in a thin ring.
  [[nodiscard]] VQ_HOST_DEVICE double brightness(double radius) const {
    const double spread = 0.05 * radius > 0.5 ? 0.05 * radius : 0.5;
    return (flux(radius + spread) - flux(radius - spread)) /
           (at(areas, radius + spread) - at(areas, radius - spread));
  }

  /// Where that first falls to a fifth of the mean inside; the reach if it never does.
  [[nodiscard]] VQ_HOST_DEVICE double petrosian_radius() const {
    constexpr double kEta = 0.2;
    constexpr int kFirstBin = 4;
    double before = 1;
    for (int bin = kFirstBin; bin < size; ++bin) {
      const double ratio = brightness(kStep * bin) * areas[bin] / fluxes[bin];
      if (ratio <= kEta) {
        return kStep * (bin - (kEta - ratio) / (before - ratio));
      }
      before = is_finite(ratio) ? ratio : before;
    }
    return reach();
  }

  /// The least that holds this much light.
  [[nodiscard]] VQ_HOST_DEVICE double radius_of(double light) const {
    int bin = 0;
    while (bin < size && !(fluxes[bin] >= light)) {
      ++bin;
    }
    return bin == 0 || bin == size
               ? NAN
               : kStep * (bin - (fluxes[bin] - light) / (fluxes[bin] - fluxes[bin - 1]));
  }

  [[nodiscard]] VQ_HOST_DEVICE double at(const double* curve, double radius) const {
    const auto place = bounded<double>(radius / kStep, 0, size - 1);
    const int bin = std::min(static_cast<int>(place), size - 2);
    return curve[bin] + (place - bin) * (curve[bin + 1] - curve[bin]);
  }
};

/// Each lane fills a histogram of its own, so that the sums are in a fixed order with no atomics.
VQ_STAGE CurveOfGrowth curve_of_growth(auto team, Scratch& kept, Plane light, Ellipse ellipse) {
  // Near the centre a ring is thinner than a pixel, so those pixels are divided.
  constexpr double kFineRadius = 8;
  constexpr int kParts = 4;
  constexpr auto kBinsAPixel = static_cast<float>(1 / CurveOfGrowth::kStep);
  const auto reach =
      static_cast<float>(bounded<double>(hypot(fmax(ellipse.x, light.width - 1 - ellipse.x),
                                               fmax(ellipse.y, light.height - 1 - ellipse.y)),
                                         0, 2.0 * (light.width + light.height)));
  const int size = static_cast<int>(reach * kBinsAPixel) + 2;
  const CurveOfGrowth curve{kept.take<double>(size), kept.take<double>(size), size};
  Scratch scratch = kept;
  auto* sums = scratch.take<double>(2 * Index{size + 1} * team.kLanes);
  for_each(team, 2 * (size + 1) * team.kLanes, [=](int i) { sums[i] = 0; });
  const auto add = [=](int bin, double value, double area) {
    double* own = sums + 2 * (Index{bin} * team.kLanes + team.lane());
    own[0] += value * area;
    own[1] += area;
  };
  const auto bin_of = [=](float radius) {
    return static_cast<int>(bounded(radius * kBinsAPixel, 0.F, static_cast<float>(size - 1))) + 1;
  };
  const auto fine_radius = static_cast<float>(kFineRadius / ellipse.axis_ratio);

  const PlaneOf<int> bins = scratch.like<int>(team, light);
  fill(team, bins, [=](int y, int x) {
    const float radius = ellipse.radius_at(y, x);
    const int bin = radius > fine_radius ? bin_of(radius) : -1;
    return kept_if(radius < reach, bin);
  });
  const int room = light.height * light.width / team.kLanes + light.height + 1;
  Pixel* fine = scratch.take<Pixel>(Index{room} * team.kLanes) + Index{room} * team.lane();
  int count = 0;
  for (int y = 0; y < light.height; ++y) {
    // The lanes take turns to start, so that each gets as many pixels of a narrow image.
    for (int x = (team.lane() + y * (team.kLanes - light.width % team.kLanes)) % team.kLanes;
         x < light.width; x += team.kLanes) {
      if (const int bin = bins(y, x); bin > 0) {
        add(bin, light(y, x), 1);
      } else if (bin < 0) {
        fine[count++] = {y, x};
      }
    }
  }
  for (int i = 0; i < count; ++i) {
    const Pixel pixel = fine[i];
    std::array<int, std::size_t{kParts} * kParts> parts{};
    VQ_VECTOR_LOOP for (int part = 0; part < kParts * kParts; ++part) {
      const auto offset = [](int step) {
        return (static_cast<float>(step) + 0.5F) / kParts - 0.5F;
      };
      parts[part] =
          bin_of(ellipse.radius_at(pixel.y, pixel.x, offset(part / kParts), offset(part % kParts)));
    }
    for (const int bin : parts) {
      add(bin, light(pixel.y, pixel.x), 1.0 / (kParts * kParts));
    }
  }
  for_each(team, size, [=](int bin) {
    curve.fluxes[bin] = curve.areas[bin] = 0;
    for (Index lane = 0; lane < team.kLanes; ++lane) {
      curve.fluxes[bin] += sums[2 * (Index{bin} * team.kLanes + lane)];
      curve.areas[bin] += sums[2 * (Index{bin} * team.kLanes + lane) + 1];
    }
  });
  once(team, [=] {
    for (int bin = 1; bin < size; ++bin) {
      curve.fluxes[bin] += curve.fluxes[bin - 1];
      curve.areas[bin] += curve.areas[bin - 1];
    }
  });
  return curve;
}

/// Down the columns, in place. Sums up to any real position let the side be any real number.
VQ_STAGE void boxcar_columns(auto team, Scratch scratch, Plane image, double side, int times) {
  const Plane sums = scratch.like(team, image);
  const int width = whole_vectors(image.width);
  for (int time = 0; time < times; ++time) {
    for (int y = 0; y < image.height; ++y) {
      team.each(width, [=](int x) { sums(y + 1, x) = sums(y, x) + image(y, x); });
    }
    for (int y = 0; y < image.height; ++y) {
      const auto low = bounded<double>(y + 0.5 - side / 2, 0, image.height);
      const auto high = bounded<double>(y + 0.5 + side / 2, 0, image.height);
      const auto sum_to = [=](double edge, int x) {
        const auto whole = static_cast<int>(edge);
        return sums(whole, x) +
               static_cast<float>(edge - whole) * (sums(whole + 1, x) - sums(whole, x));
      };
      const auto scale = static_cast<float>(1 / (high - low));
      team.each(width, [=](int x) { image(y, x) = (sum_to(high, x) - sum_to(low, x)) * scale; });
    }
  }
  team.sync();
}

/// The mean over a square of this side about each pixel, or over the part of it in the image.
/// Three times make nearly a Gaussian whose sigma is half the side.
VQ_STAGE Plane boxcar(auto team, Scratch& kept, Plane image, double side, int times) {
  if (!(side > 1)) {
    return image;
  }
  const Plane result = kept.like(team, image);
  Scratch scratch = kept;
  const Plane columns = scratch.plane(team, image.width, image.height);
  transpose(team, image, columns);
  boxcar_columns(team, scratch, columns, side, times);
  transpose(team, columns, result);
  boxcar_columns(team, scratch, result, side, times);
  return result;
}

/// 1 for the pixels above `level` that are joined to this one, which is always among them. It
/// fills whole runs of a row, and then looks along the rows beside each.
VQ_STAGE Plane connected_component(auto team, Scratch& kept, Plane image, Pixel start,
                                   double level) {
  const Plane inside = kept.like(team, image);
  Scratch scratch = kept;
  const PlaneOf<int> open = scratch.like<int>(team, image);
  fill(team, open, [=, least = static_cast<float>(level)](int y, int x) {
    return image(y, x) > least ? 1 : 0;
  });
  struct Run {
    int first;
    int last;
  };
  Run* runs = scratch.take<Run>(Index{image.height} * (image.width + 1) / 2 + 2);
  once(team, [=] {
    int count = 0;
    const auto take_run = [&](int pixel) {
      Run run{pixel, pixel};
      while (open.data[run.first - 1] != 0) {
        --run.first;
      }
      while (open.data[run.last + 1] != 0) {
        ++run.last;
      }
      for (int i = run.first; i <= run.last; ++i) {
        open.data[i] = 0;
        inside.data[i] = 1;
      }
      runs[count++] = run;
    };
    take_run(start.y * open.pitch + start.x);
    while (count > 0) {
      const Run run = runs[--count];
      for (int step = -open.pitch; step <= open.pitch; step += 2 * open.pitch) {
        for (int pixel = run.first - 1 + step; pixel <= run.last + 1 + step; ++pixel) {
          if (open.data[pixel] != 0) {
            take_run(pixel);
          }
        }
      }
    }
  });
  return inside;
}

/// The ellipse of the first and second moments of the positive light in a component of `origin`.
VQ_STAGE Ellipse moments_of(auto team, Plane light, Plane inside, Pixel origin) {
  constexpr double kPixelVariance = 1.0 / 12;
  const auto sums = team.sum(light.all(), [=](int y, int x) {
    const double value = inside(y, x) * (light(y, x) > 1e-30F ? light(y, x) : 1e-30F);
    const double dx = x - origin.x;
    const double dy = y - origin.y;
    return std::array{value,           value * dx,      value * dy,
                      value * dx * dx, value * dx * dy, value * dy * dy};
  });
  const double x = sums[1] / sums[0];
  const double y = sums[2] / sums[0];
  const double xx = sums[3] / sums[0] - x * x + kPixelVariance;
  const double xy = sums[4] / sums[0] - x * y;
  const double yy = sums[5] / sums[0] - y * y + kPixelVariance;
  const double gap = hypot((xx - yy) / 2, xy);
  return {origin.x + x, origin.y + y, sqrt(((xx + yy) / 2 - gap) / ((xx + yy) / 2 + gap)),
          angle_of(xx, xy, yy)};
}

}  // namespace vqmorph::galaxy
