// A galaxy as it would look from further away. docs/fractions.md gives the method.
#pragma once

#include "base/image.hpp"
#include "base/psf.hpp"
#include "base/random.hpp"

namespace vqmorph {

/// In Hubble lengths, in a flat universe whose matter density is 0.3.
double angular_distance(double redshift);

/// What is to change. Lengths and the noise are of the new pixels.
struct Move {
  double shrink = 1;  ///< Old pixels in the side of a new one.
  double gain = 1;    ///< A new pixel's value, over the mean of the old ones that it covers.
  double seeing = 0;
  double noise = 0;  ///< If 0, as in the old pixels.
};

class MovedGalaxy {
 public:
  /// Throws an UnusableGalaxy if the new image would be sharper or deeper than the old allows.
  MovedGalaxy(Image image, const Psf& psf, const Move& move);

  /// The least that holds all of the old image. It is even.
  [[nodiscard]] Index side() const { return light_.width; }
  /// On a sky of zero. The side must be even.
  [[nodiscard]] Image observe(Index side, Random& random) const;
  /// The new image's, with this odd side.
  [[nodiscard]] Image psf(Index side) const;

  /// A sum of round Gaussians, as weights and variances.
  using Mixture = std::vector<std::pair<double, double>>;

 private:
  Image light_;
  Image kept_;  ///< The share of the old pixels' light and noise that each new one has.
  Mixture old_psf_;
  Mixture kernel_;
  double noise_;
  double old_noise_;  ///< As it is in the new pixels, over areas larger than the kernel.
};

}  // namespace vqmorph
