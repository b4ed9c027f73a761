#include "prep/fisheye.hpp"

#include <algorithm>

#include "prep/filters.hpp"

namespace vqmorph {

void resample_fisheye(const Image& light, const AdaptiveMoments& moments, StampSpan stamp,
                      Index band) {
  // A point u half-sides from the stamp's centre shows one a u + b u^5 radii from the galaxy's.
  constexpr double kLinear = 1.65;
  constexpr double kQuintic = 1.95;
  constexpr double kRimSquared = 1.1;
  constexpr double kMinAxisRatio = 0.2;
  const Index side = stamp.shape.side;
  const double half = static_cast<double>(side) / 2;
  const double cosine = std::cos(moments.angle);
  const double sine = std::sin(moments.angle);
  const double squeeze = std::sqrt(std::max(moments.axis_ratio, kMinAxisRatio));
  const auto sample = [&](double p, double q) {
    const double squared = p * p + q * q;
    const double scale = moments.radius * (kLinear + kQuintic * squared * squared);
    const double u = p * scale;
    const double v = q * scale * squeeze;
    return interpolate(light, moments.y + sine * u + cosine * v, moments.x + cosine * u - sine * v);
  };
  for (Index y = 0; y < side; ++y) {
    for (Index x = 0; x < side; ++x) {
      const double p = (static_cast<double>(x) + 0.5) / half - 1;
      const double q = (static_cast<double>(y) + 0.5) / half - 1;
      const double squared = p * p + q * q;
      if (squared > kRimSquared) {
        continue;
      }
      // Where a pixel covers several of the image's, it is the mean of several samples.
      const double covered = moments.radius * (kLinear + 3 * kQuintic * squared * squared) / half;
      const int fine = std::max(static_cast<int>(covered + 0.75), 1);
      const auto offset = [&](int i) { return ((i + 0.5) / fine - 0.5) / half; };
      float sum = 0;
      for (int i = 0; i < fine; ++i) {
        for (int j = 0; j < fine; ++j) {
          sum += sample(p + offset(j), q + offset(i));
        }
      }
      stamp.values[(y * side + x) * stamp.shape.bands + band] =
          sum / static_cast<float>(fine * fine);
    }
  }
}

}  // namespace vqmorph
