#pragma once

#include "pipeline/encoding/galaxies.hpp"
#include "pipeline/exploring/similar.hpp"

namespace vqmorph {

/// Where a gallery's pictures come from.
struct GalleryImages {
  const ImageSource* matches = nullptr;
  const ImageSource* examples = nullptr;  ///< Those named by id. These two may be null.
  const ImageSource* more_examples = nullptr;
};

/// Writes the examples and the best 200 matches: as a page with their ids, or as a PNG if the
/// path ends so.
void write_similar_gallery(const io::Path& path, const Similar& found,
                           const SimilarOptions& options, const GalleryImages& images);

}  // namespace vqmorph
