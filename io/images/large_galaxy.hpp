#pragma once

#include "base/image.hpp"

namespace vqmorph::io {

/// Whether the galaxy at the centre of a cutout of the usual size may need a wider one. It is a
/// quick test that errs towards yes: there is light about 40 pixels out, on two opposite sides.
bool may_outgrow_its_view(const Image& cutout);

}  // namespace vqmorph::io
