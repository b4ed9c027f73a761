// What the names of a download's files say of them.
#pragma once

#include <string>

#include "io/files.hpp"
#include "io/images/bad_pixels.hpp"

namespace vqmorph::io {

/// hsc/10-cutout-HSC-G.weight.fits has the band g, the role of weights, and the name 10 cutout HSC
/// in the folder hsc. A folder that is named after a band or a role counts as a word of its files.
struct FileName {
  /// If the header names a band, that may end the name with no gap, as in NGC1300r.
  explicit FileName(const Path& path, const std::string& known_band = "");

  std::string folder;
  std::string name;  ///< The words that are neither a band nor a role.
  std::string band;  ///< In lower case; empty if there is none.
  Role role = Role::kScience;
  /// A word of one letter that is no band. Beside gal_c and gal_d, gal_g is only a letter too.
  std::string letter;
};

/// The band that is the last word of a file's name, if any.
std::string band_at_end(const Path& path);

}  // namespace vqmorph::io
