// Pixels that hold no data: finding them, flagging them and filling them.
#pragma once

#include <limits>

#include "base/findings.hpp"
#include "base/image.hpp"
#include "prep/dead_pixels.hpp"

namespace vqmorph {

/// Inclusive bounds.
struct Box {
  Index top = std::numeric_limits<Index>::max();
  Index left = std::numeric_limits<Index>::max();
  Index bottom = -1;
  Index right = -1;

  [[nodiscard]] bool holds(Index y, Index x) const {
    return y >= top && y <= bottom && x >= left && x <= right;
  }
};

bool has_missing(const Image& image);

/// The smallest that holds every valid pixel. Throws if there is none.
Box valid_box(const Image& image);

/// Marks as missing the zeros with which pipelines fill what a frame does not cover: edges, corners
/// and gaps between chips. Where zero is a common pixel value, it is data and is left alone.
void mask_zero_padding(Image& image);

/// The same for a margin of any one value, such as the sky's median or a picture's white.
void mask_even_margins(Image& image);

/// Throws if nine tenths of the pixels at the centre are missing.
void require_centre(const Image& image);

/// Marks padding and dead pixels as missing, and throws if the centre is. Once the sky is
/// removed, zeros are sky.
inline Image with_usable_centre(Image image, bool sky_removed) {
  if (!sky_removed) {
    mask_zero_padding(image);
    mask_even_margins(image);
    mask_dead_pixels(image);
  }
  require_centre(image);
  return image;
}

/// Trims missing rows and columns equally from opposite sides, leaving at least `least` of each.
Image without_margins(Image image, Index least);

/// Fills holes in the valid area from their rims inwards, a few pixels deep.
void fill_holes(Image& image);

/// kOffEdge if the region reaches past the valid area, and kMasked if it has holes within that.
Flags flag_missing(const Image& image, Box region);
/// The same for an ellipse of so many of the moments' radii.
Flags flag_missing(const Image& image, const AdaptiveMoments& moments, double radii);

}  // namespace vqmorph
