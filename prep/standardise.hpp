#pragma once

#include <span>

#include "prep/outline.hpp"
#include "prep/prepare.hpp"

namespace vqmorph {

/// The contrast recipe's stamp: the galaxy at the centre of `image`, without its sky and its
/// neighbours, stretched, laid along the x axis, made rounder and brought to a standard size.
/// Nothing outside the largest circle about the centre is looked at, so a turned image gives the
/// same stamp. Throws if nothing in that circle is brighter than the sky.
Outline standardise(Image image, bool sky_removed, const Preprocessing& settings,
                    std::span<float> stamp);

}  // namespace vqmorph
