#pragma once

#include "sim/observe.hpp"
#include "sim/scene.hpp"

namespace vqmorph {

/// Of the images of `bright_mock`, in pixels.
inline constexpr Index kSimulatedSide = 64;

/// How much of a galaxy an image can show.
struct Quality {
  double resolution;  ///< Its half-light radius over the seeing's full width.
  double depth;       ///< The signal to noise of the half of its light that is inside that radius.
};

/// A simulated image, with what it shows and how it was observed.
struct Mock {
  Scene scene;
  Conditions conditions;
  Image image;
  bool impostor = false;  ///< The scene's galaxy is then not in the image.
  double spoilt = 0;      ///< 1 if so much is clipped, burnt out or off centre that it has no type.
  /// These two are what its file would say of it. The seeing is in the image's pixels, or unknown.
  bool said_stretched = false;
  double said_seeing = NAN;

  /// The pixels over which half of the galaxy's light is spread.
  [[nodiscard]] double area() const;
  /// Its mean counts in those.
  [[nodiscard]] double brightness() const { return conditions.counts / 2 / area(); }
  [[nodiscard]] Quality quality() const;
};

/// A bright galaxy in a ground-based survey, in counts.
Mock bright_mock(Random& random);

/// A galaxy as any survey might give it: of any size, depth and seeing, cut out tightly or loosely,
/// in counts or as a picture, and sometimes spoiled. One in eight is an impostor.
Mock varied_mock(Random& random);

}  // namespace vqmorph
