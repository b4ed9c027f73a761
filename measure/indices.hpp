// The non-parametric indices, as Lotz, Primack & Madau (2004) define them. `light` has no sky.
#pragma once

#include <span>

#include "measure/aperture.hpp"

namespace vqmorph {

/// The centre, near that of the circle or of `other`, about which the light is most nearly
/// symmetric.
Ellipse centre_of_symmetry(const Image& light, Ellipse circle, const Ellipse& other, double radius);

/// These two subtract what the noise outside the aperture would give. `petrosian` is circular.
double asymmetry(const Image& light, const Ellipse& circle, double petrosian);
double smoothness(const Image& light, const Ellipse& circle, double petrosian);

/// Over the galaxy's pixels.
double gini(const Image& light, std::span<const Index> pixels);
double m20(const Image& light, std::span<const Index> pixels);

/// The ellipse of the first and second moments of the positive light in these pixels.
Ellipse moments_of(const Image& light, std::span<const Index> pixels);

}  // namespace vqmorph
