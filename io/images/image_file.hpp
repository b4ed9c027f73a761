#pragma once

#include <string>
#include <vector>

#include "io/files.hpp"
#include "io/images/role.hpp"

namespace vqmorph::io {

/// A file of science images, with what the files around it tell.
struct ImageFile {
  /// A file of its weights or its mask.
  struct Sidecar {
    Path path;
    Role role;
  };

  Path path;
  std::string band{};  ///< If all its images are of one that is known.
  std::vector<Sidecar> sidecars{};
  /// Those of a FITS, PNG or JPEG file that is in memory. Its path is then only a name.
  std::string_view bytes{};
};

}  // namespace vqmorph::io
