// Telling from its pixels what kind of picture a stamp is.
#pragma once

#include "io/images/stamps.hpp"

namespace vqmorph::io {

/// Whether it is an 8-bit picture that was divided by 255.
bool is_in_255ths(const Image& image);

/// Makes a picture of a dark galaxy on a light sky into a light one on a dark sky.
void make_positive(Stamp& stamp);

}  // namespace vqmorph::io
