#pragma once

#include <span>
#include <string>

#include "base/image.hpp"

namespace vqmorph {

/// How an image becomes what the network sees. A model keeps the settings that it was trained with.
struct Preprocessing {
  std::string recipe = "paper";
  double clip_sigma = 1;
};

/// Writes the kStampPixels numbers of one galaxy: the centre of `image` less its sky, zero below
/// the clip, divided by its peak. A missing pixel takes the mean of its valid neighbours; a small
/// image is padded with sky. Throws the reason if nothing would be left.
void prepare_stamp(Image image, bool sky_removed, const Preprocessing& settings,
                   std::span<float> stamp);

}  // namespace vqmorph
