// What pipelines and people do to images.
#pragma once

#include "sim/artefacts.hpp"

namespace vqmorph {

struct Tones {
  double white;  ///< The height above the sky from which all is white.
  double sky;    ///< Its level, of 255.
  bool linear;
};

/// Stretches it and rounds it to 8 bits, as surveys and plotting libraries do.
Tones make_picture(Image& image, const Levels& levels, Random& random);

/// Takes off the sky, and makes zero of all that is then under the threshold.
void clip_sky(Image& image, double sky, double threshold);

/// The middle of a square image, so many times as large, and with at most this side.
Image enlarged(const Image& image, double zoom, Index most, bool smoothly);

/// Fades a square image to nothing at this distance from its centre, as a mask does, or a sky that
/// was measured on the galaxy's own outskirts.
void cut_off(Image& light, double radius);

}  // namespace vqmorph
