// What an image can hold that is no galaxy.
#pragma once

#include "base/image.hpp"
#include "base/random.hpp"

namespace vqmorph {

/// An observed image's sky, its noise, and the height of its central object above that sky.
struct Levels {
  double sky = 0;
  double noise = 1;
  double peak = 1;
};

/// Now and then: saturation, a satellite's trail, cosmic rays, a bad column or a sloping sky.
void spoil(Image& image, const Levels& levels, Random& random);

/// Puts at the centre of an image of blank sky a star, a trail, a ghost, a cosmic ray, a gradient
/// or nothing. Gives its height.
double add_impostor(Image& image, double seeing, double noise, Random& random);

}  // namespace vqmorph
