#include "sim/stars.hpp"

#include <algorithm>
#include <numbers>

#include "sim/paint.hpp"

namespace vqmorph {
namespace {

using std::numbers::pi;

/// The first of an Airy pattern, in its full widths.
constexpr double kDarkRing = 1.19;

/// Bright lines through a star, evenly spread in angle.
class Spikes {
 public:
  Spikes(double chance, Random& random) : strength_(random.log_uniform(0.002, 0.04)) {
    const Index count = random.chance(chance) ? 2 + random.below(3) : 0;
    for (Index i = 0; i < count; ++i) {
      const double angle = pi * static_cast<double>(i) / static_cast<double>(count);
      directions_.emplace_back(std::cos(angle), std::sin(angle));
    }
  }

  /// Lengths are in the star's full widths.
  [[nodiscard]] double at(double u, double v) const {
    double sum = 0;
    for (const auto& [cosine, sine] : directions_) {
      sum += gaussian(2.5 * (v * cosine - u * sine));
    }
    return strength_ * sum / (1 + u * u + v * v);
  }

 private:
  double strength_;
  std::vector<std::pair<double, double>> directions_;
};

}  // namespace

void add_star(Image& image, double height, double fwhm, double away, Random& random) {
  const bool from_space = random.chance(0.45);
  const Spikes spikes(from_space ? 0.75 : 0.2, random);
  const double power = random.log_uniform(2.2, 6);
  const double sharpness = 4 * (std::pow(2, 1 / power) - 1);
  const double stretch = std::sqrt(1 + 0.08 * std::abs(random.normal()));
  // A blocked pupil brightens the rings, and a wide filter washes out the further ones.
  const double rings = random.log_uniform(0.1, 0.7);
  const double spacing = random.uniform(0.95, 1.7);
  const double contrast = random.uniform(0.4, 1);
  const double coherence = random.log_uniform(2, 10);
  const double halo = random.log_uniform(1e-4, 6e-3);
  const double speckle = random.uniform(0, 0.5);
  const double phase = random.angle();
  paint(image, random.angle(), away, [&](double u, double v) {
    u /= fwhm * stretch;
    v /= fwhm / stretch;
    const double squared = u * u + v * v;
    if (!from_space) {
      return height * (std::pow(1 + sharpness * squared, -power) + spikes.at(u, v));
    }
    const double r = std::sqrt(squared);
    const double core = std::max(1 - r * r / (kDarkRing * kDarkRing), 0.0);
    const double ripple =
        1 - contrast * gaussian(r / coherence) * std::cos(2 * pi * (r - kDarkRing) / spacing);
    const double mottling = 1 + speckle * std::sin(4 * u + 2 * std::sin(2.3 * v + phase)) *
                                    std::sin(3.3 * v + 2 * std::sin(1.9 * u));
    return height * (core * core * core * std::sqrt(core) + spikes.at(u, v) +
                     mottling * (rings * ripple / (4 + 2 * r * r * r) + halo / (1 + squared / 9)));
  });
}

}  // namespace vqmorph
