// From a galaxy's image to its stamp.
#pragma once

#include "kernels/galaxy/lists.hpp"
#include "kernels/operations.hpp"

namespace vqmorph::galaxy {

/// Points of a plane, to be interpolated by the Catmull-Rom spline, which blurs less than a
/// bilinear. Finding them and sampling them are separate loops, so that each vectorises.
struct Samples {
  int* corners;  ///< The offset of each one's 4x4 pixels.
  float* down;
  float* across;

  VQ_HOST_DEVICE void set(int i, Plane image, double y, double x) const {
    // Truncation is the floor for all that lies near enough to the image to matter. The rest is
    // moved to where the margin gives it nothing but zeros.
    constexpr int kShift = Scratch::kMargin;
    const auto split = [](double place, int length, float& fraction) {
      const double near = bounded(place, -3.0, length + 1.0);
      const int whole = static_cast<int>(near + kShift) - kShift;
      fraction = static_cast<float>(near - whole);
      return whole - 1;
    };
    corners[i] = split(y, image.height, down[i]) * image.pitch + split(x, image.width, across[i]);
  }

  [[nodiscard]] VQ_HOST_DEVICE float value(int i, Plane image) const {
    const auto weights = [](float t) {
      return std::array{t * ((2 - t) * t - 1) / 2, (t * t * (3 * t - 5) + 2) / 2,
                        t * ((4 - 3 * t) * t + 1) / 2, t * t * (t - 1) / 2};
    };
    const std::array rows = weights(down[i]);
    const std::array columns = weights(across[i]);
    float sum = 0;
    VQ_UNROLL for (int row = 0; row < 4; ++row) {
      VQ_UNROLL for (int column = 0; column < 4; ++column) {
        sum += rows[row] * columns[column] * image.data[corners[i] + row * image.pitch + column];
      }
    }
    return sum;
  }
};

/// One band of a stamp.
struct StampBand {
  float* values;
  int side;
  int bands;

  VQ_HOST_DEVICE float& operator()(int y, int x) const {
    return values[Index{y * side + x} * bands];
  }
};

/// A stamp's pixel covers `along` x `across` of the image's. Where that is much more than one, it
/// is the mean of several samples.
VQ_STAGE void resample(auto team, Scratch scratch, Plane light, AdaptiveMoments moments,
                       double along, double across, StampBand stamp) {
  const int side = stamp.side;
  const double cosine = cos(moments.angle);
  const double sine = sin(moments.angle);
  const int fine = std::max(static_cast<int>(along + 0.75), 1);
  const double middle = static_cast<double>(fine * side - 1) / 2;
  const Samples samples{scratch.take<int>(side), scratch.take<float>(side),
                        scratch.take<float>(side)};
  auto* sums = scratch.take<float>(side);
  team.sync();
  for (int y = 0; y < side; ++y) {
    team.each(side, [=](int x) { sums[x] = 0; });
    for (int part = 0; part < fine * fine; ++part) {
      const int row = y * fine + part / fine;
      const double v = (row - middle) * across / fine;
      team.each(side, [=](int x) {
        const double u = (x * fine + part % fine - middle) * along / fine;
        samples.set(x, light, moments.y + sine * u + cosine * v, moments.x + cosine * u - sine * v);
      });
      team.each(side, [=](int x) {
        sums[x] += samples.value(x, light) / static_cast<float>(fine * fine);
      });
    }
    team.each(side, [=](int x) { stamp(y, x) = sums[x]; });
  }
}

/// Through a lens that magnifies the centre, so that a stamp holds both a bar and a partner. A
/// point u half-sides from the stamp's centre shows one a u + b u^5 radii from the galaxy's.
VQ_STAGE void resample_fisheye(auto team, Scratch scratch, Plane light, AdaptiveMoments moments,
                               StampBand stamp) {
  constexpr double kLinear = 1.65;
  constexpr double kQuintic = 1.95;
  constexpr double kRimSquared = 1.1;
  constexpr double kMinAxisRatio = 0.2;
  const int side = stamp.side;
  const double half_side = static_cast<double>(side) / 2;
  const double cosine = cos(moments.angle);
  const double sine = sin(moments.angle);
  const double squeeze = sqrt(fmax(moments.axis_ratio, kMinAxisRatio));
  const auto place = [=](int pixel) { return (pixel + 0.5) / half_side - 1; };

  // Where a pixel covers several of the image's, it is the mean of several samples. Sorted by
  // their number, the pixels fall into runs that can each be sampled in step.
  const List pixels = collect_where(team, scratch, Plane{nullptr, side, side}, [=](int y, int x) {
    const double squared = place(x) * place(x) + place(y) * place(y);
    const double covered =
        moments.radius * (kLinear + 3 * kQuintic * squared * squared) / half_side;
    return kept_if(squared <= kRimSquared,
                   static_cast<Key>(static_cast<int>(bounded(covered + 0.75, 1.0, 1e4))));
  });
  sort(team, scratch, pixels, 16);
  for_each(team, side * side, [=](int i) { stamp(0, i) = 0; });
  constexpr int kRun = 256;
  const Samples samples{scratch.take<int>(kRun), scratch.take<float>(kRun),
                        scratch.take<float>(kRun)};
  auto* ps = scratch.take<double>(kRun);
  auto* qs = scratch.take<double>(kRun);
  auto* sums = scratch.take<float>(kRun);
  const int pitch = whole_vectors(side + Scratch::kMargin);
  for (int first = 0, count = 0; first < pixels.size; first += count) {
    const int* run = pixels.pixels + first;
    const Key key = pixels.keys[first];
    count = team.sum(Rect{0, first, 1, std::min(first + kRun, pixels.size)}, [=](int /*y*/, int i) {
      return std::array{pixels.keys[i] == key ? 1 : 0};
    })[0];
    team.each(whole_vectors(count), [=](int i) {
      const int pixel = i < count ? run[i] : 0;
      ps[i] = place(pixel % pitch);
      qs[i] = place(pixel / pitch);
      sums[i] = 0;
    });
    const auto fine = static_cast<int>(key);
    const auto offset = [=](int i) { return ((i + 0.5) / fine - 0.5) / half_side; };
    for (int part = 0; part < fine * fine; ++part) {
      team.each(whole_vectors(count), [=, dq = offset(part / fine),
                                       dp = offset(part % fine)](int i) {
        const double p = ps[i] + dp;
        const double q = qs[i] + dq;
        const double squared = p * p + q * q;
        const double scale = moments.radius * (kLinear + kQuintic * squared * squared);
        const double u = p * scale;
        const double v = q * scale * squeeze;
        samples.set(i, light, moments.y + sine * u + cosine * v, moments.x + cosine * u - sine * v);
      });
      team.each(whole_vectors(count), [=](int i) { sums[i] += samples.value(i, light); });
    }
    team.each(count, [=](int i) {
      stamp(run[i] / pitch, run[i] % pitch) = sums[i] / static_cast<float>(fine * fine);
    });
  }
}

}  // namespace vqmorph::galaxy
