#pragma once

#include "base/image.hpp"
#include "sim/galaxy.hpp"

namespace vqmorph {

/// A Sersic profile falls as exp(-b (r / radius)^(1 / index)).
double sersic_b(double index);
/// Its brightness at its centre, for each pixel of area.
double sersic_centre(const Sersic& shape);

/// The image's edge continues outwards.
float bilinear(const Image& image, double y, double x);

/// To a square image.
void add_sersic(Image& image, const Sersic& shape);

/// The galaxy's flux in each pixel of a square image, with no seeing and no noise.
Image render(const Galaxy& galaxy, Index side);

}  // namespace vqmorph
