#pragma once

#include "base/image.hpp"

namespace vqmorph::io {

/// Whether the galaxy at the centre of a square cutout may need a wider one. It is a quick test
/// that errs towards yes: there is light a third of the way to the edge, on two opposite sides.
bool may_outgrow_its_view(const Image& cutout);

}  // namespace vqmorph::io
