#pragma once

#include "base/image.hpp"

namespace vqmorph {

/// Takes stars and other galaxies out of `light`, whose sky is zero with a deviation of `noise`.
/// `smooth` is a blurred copy, in which the galaxy's own peak is the pixel numbered `centre`.
/// A neighbour is a peak that is over `ratio` times the saddle that joins it to the galaxy. Each
/// pixel that slopes up to it takes the value of the one opposite, through the centre, if that is
/// fainter.
void remove_neighbours(Image& light, const Image& smooth, Index centre, double noise, double ratio);

}  // namespace vqmorph
