// What real headers mean by their world coordinate system, in the form that WCSLIB reads.
#pragma once

#include <string>

#include "io/formats/fits_header.hpp"
#include "io/images/sky_system.hpp"

namespace vqmorph::io {

struct WcsCards {
  std::string cards;  ///< Of the first two axes, 80 bytes each. Empty if those are not on the sky.
  SkySystem system{};
};

/// Throws a BadFile, naming `file` and the card, if one cannot be understood.
WcsCards wcs_cards(const std::string& file, const FitsHeader& header);

}  // namespace vqmorph::io
