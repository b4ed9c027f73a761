#pragma once

#include "sim/observe.hpp"
#include "sim/scene.hpp"

namespace vqmorph {

/// Of the images of `bright_mock`, in pixels.
inline constexpr Index kSimulatedSide = 64;

/// A simulated image, with what it shows and how it was observed.
struct Mock {
  Scene scene;
  Conditions conditions;
  Image image;
  bool impostor = false;  ///< The scene's galaxy is then not in the image.

  /// The galaxy's half-light radius over the seeing.
  [[nodiscard]] double resolution() const;
  /// Of the half of the galaxy's light that is inside that radius.
  [[nodiscard]] double signal_to_noise() const;
};

/// A bright galaxy in a ground-based survey, in counts.
Mock bright_mock(Random& random);

/// A galaxy as any survey might give it: of any size, depth and seeing, cut out tightly or loosely,
/// in counts or as a picture, and sometimes spoiled. One in twelve is an impostor.
Mock varied_mock(Random& random);

}  // namespace vqmorph
