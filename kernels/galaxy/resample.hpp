// From a galaxy's image to its stamp.
#pragma once

#include "kernels/galaxy/lists.hpp"
#include "kernels/operations.hpp"

namespace vqmorph::galaxy {

/// A point of a plane, to be interpolated by the Catmull-Rom spline, which blurs less than a
/// bilinear.
struct Sample {
  int corner;  ///< The offset of its 4x4 pixels.
  float down;
  float across;

  template <class Real>
  VQ_HOST_DEVICE static Sample at(Plane image, Real y, Real x) {
    // Truncation is the floor for all that lies near enough to the image to matter. The rest is
    // moved to where the margin gives it nothing but zeros.
    constexpr int kShift = Scratch::kMargin;
    const auto split = [](Real place, int length, float& fraction) {
      const auto near = bounded<Real>(place, -3, static_cast<Real>(length + 1));
      const int whole = static_cast<int>(near + kShift) - kShift;
      fraction = static_cast<float>(near - static_cast<Real>(whole));
      return whole - 1;
    };
    Sample sample{};
    sample.corner =
        split(y, image.height, sample.down) * image.pitch + split(x, image.width, sample.across);
    return sample;
  }

  /// From pixel(row, column) of its 4x4.
  [[nodiscard]] VQ_HOST_DEVICE float value(auto pixel) const {
    const auto weights = [](float t) {
      return std::array{t * ((2 - t) * t - 1) / 2, (t * t * (3 * t - 5) + 2) / 2,
                        t * ((4 - 3 * t) * t + 1) / 2, t * t * (t - 1) / 2};
    };
    const std::array rows = weights(down);
    const std::array columns = weights(across);
    float sum = 0;
    VQ_UNROLL for (int row = 0; row < 4; ++row) {
      VQ_UNROLL for (int column = 0; column < 4; ++column) {
        sum += rows[row] * columns[column] * pixel(row, column);
      }
    }
    return sum;
  }
};

/// Calls use(i, the value of sample(i)) for each i under kCount. Finding the samples, fetching
/// their pixels four at a time and weighing those are separate loops, so that each vectorises.
template <int kCount>
VQ_TEAM void interpolate(Plane image, auto sample, auto use) {
  std::array<int, kCount> corners;
  std::array<float, kCount> downs;
  std::array<float, kCount> acrosses;
  VQ_VECTOR_LOOP for (int i = 0; i < kCount; ++i) {
    const Sample own = sample(i);
    corners[i] = own.corner;
    downs[i] = own.down;
    acrosses[i] = own.across;
  }
  using Four = std::array<float, 4>;
  std::array<std::array<Four, kCount>, 4> pixels;
  for (int i = 0; i < kCount; ++i) {
    VQ_UNROLL for (int row = 0; row < 4; ++row) {
      pixels[row][i] = *reinterpret_cast<const Four*>(&image.data[corners[i] + row * image.pitch]);
    }
  }
  VQ_VECTOR_LOOP for (int i = 0; i < kCount; ++i) {
    use(i, Sample{0, downs[i], acrosses[i]}.value(
               [&](int row, int column) { return pixels[row][i][column]; }));
  }
}

/// One band of a stamp.
struct StampBand {
  float* values;
  int side;
  int bands;

  VQ_HOST_DEVICE float& operator()(int y, int x) const {
    return values[Index{y * side + x} * bands];
  }
};

/// A galaxy's major and minor axes on its image.
template <class Real>
struct Axes {
  VQ_HOST_DEVICE explicit Axes(const AdaptiveMoments& moments)
      : x(static_cast<Real>(moments.x)),
        y(static_cast<Real>(moments.y)),
        cosine(static_cast<Real>(cos(moments.angle))),
        sine(static_cast<Real>(sin(moments.angle))) {}

  [[nodiscard]] VQ_HOST_DEVICE Sample sample(Plane image, Real u, Real v) const {
    return Sample::at(image, y + sine * u + cosine * v, x + cosine * u - sine * v);
  }

  Real x;
  Real y;
  Real cosine;
  Real sine;
};

/// A stamp's pixel covers `along` x `across` of the image's. Where that is much more than one, it
/// is the mean of several samples.
VQ_STAGE void resample(auto team, Plane light, AdaptiveMoments moments, double along, double across,
                       StampBand stamp) {
  using Real = decltype(team)::Real;
  constexpr int kWidth = decltype(team)::kWidth;
  const int side = stamp.side;
  const Axes<Real> axes(moments);
  const int fine = std::max(static_cast<int>(along + 0.75), 1);
  const auto offset = [=](int sample, double size) {
    const Real middle = static_cast<Real>(fine * side - 1) / 2;
    return (static_cast<Real>(sample) - middle) * static_cast<Real>(size) / static_cast<Real>(fine);
  };
  const int pitch = (side + kWidth - 1) / kWidth * kWidth;
  for_groups(team, side * pitch, [=](int first) {
    const int y = first / pitch;
    const int x = first % pitch;
    std::array<float, kWidth> sums{};
    for (int part = 0; part < fine * fine; ++part) {
      interpolate<kWidth>(
          light,
          [=, v = offset(y * fine + part / fine, across), column = part % fine](int i) {
            return axes.sample(light, offset((x + i) * fine + column, along), v);
          },
          [&](int i, float value) { sums[i] += value / static_cast<float>(fine * fine); });
    }
    for (int i = 0; i < kWidth && x + i < side; ++i) {
      stamp(y, x + i) = sums[i];
    }
  });
}

/// Through a lens that magnifies the centre, so that a stamp holds both a bar and a partner. A
/// point u half-sides from the stamp's centre shows one a u + b u^5 radii from the galaxy's.
VQ_STAGE void resample_fisheye(auto team, Scratch scratch, Plane light, AdaptiveMoments moments,
                               StampBand stamp) {
  using Real = decltype(team)::Real;
  constexpr int kWidth = decltype(team)::kAlone ? 2 * kOverrun : 1;
  constexpr auto kLinear = static_cast<Real>(1.65);
  constexpr auto kQuintic = static_cast<Real>(1.95);
  constexpr auto kRimSquared = static_cast<Real>(1.1);
  constexpr Real kHalf = 0.5;
  constexpr double kMinAxisRatio = 0.2;
  const int side = stamp.side;
  const Real half_side = static_cast<Real>(side) / 2;
  const Axes<Real> axes(moments);
  const auto radius = static_cast<Real>(moments.radius);
  const auto squeeze = static_cast<Real>(sqrt(fmax(moments.axis_ratio, kMinAxisRatio)));
  const auto place = [=](int pixel) { return (static_cast<Real>(pixel) + kHalf) / half_side - 1; };

  // Where a pixel covers several of the image's, it is the mean of several samples. Sorted by
  // their number, the pixels fall into runs that can each be sampled in step.
  constexpr int kRow = 1 << 16;
  const List pixels = sorted(
      team, scratch, collect(team, scratch, {0, 0, side, side}, kRow, [=](int y, int x) {
        const Real squared = place(x) * place(x) + place(y) * place(y);
        const Real covered = radius * (kLinear + 3 * kQuintic * squared * squared) / half_side;
        const auto fine = static_cast<int>(bounded<Real>(covered + Real{0.75}, 1, 1e4));
        return kept_if(squared <= kRimSquared, static_cast<Key>(fine));
      }));
  for_each(team, side * side, [=](int i) { stamp(0, i) = 0; });
  for (int first = team.lane(), count = 1; first < pixels.size; first += count * team.lanes()) {
    const int* run = pixels.pixels + first;
    const Key key = pixels.keys[first];
    count = 1;
    while (count < kWidth && first + count < pixels.size && pixels.keys[first + count] == key) {
      ++count;
    }
    std::array<Real, kWidth> ps;
    std::array<Real, kWidth> qs;
    VQ_VECTOR_LOOP for (int i = 0; i < kWidth; ++i) {
      const int pixel = kept_if(i < count, run[i]);
      ps[i] = place(pixel & (kRow - 1));
      qs[i] = place(pixel >> 16);
    }
    const auto fine = static_cast<int>(key);
    const auto offset = [=](int i) {
      return ((static_cast<Real>(i) + kHalf) / static_cast<Real>(fine) - kHalf) / half_side;
    };
    std::array<float, kWidth> sums{};
    for (int row = 0; row < fine; ++row) {
      for (int column = 0; column < fine; ++column) {
        interpolate<kWidth>(
            light,
            [&, dq = offset(row), dp = offset(column)](int i) {
              const Real p = ps[i] + dp;
              const Real q = qs[i] + dq;
              const Real squared = p * p + q * q;
              const Real scale = radius * (kLinear + kQuintic * squared * squared);
              return axes.sample(light, p * scale, q * scale * squeeze);
            },
            [&](int i, float value) { sums[i] += value; });
      }
    }
    for (int i = 0; i < count; ++i) {
      stamp(run[i] >> 16, run[i] & (kRow - 1)) = sums[i] / static_cast<float>(fine * fine);
    }
  }
  team.sync();
}

}  // namespace vqmorph::galaxy
