// Whether codes are of the images that a folder's classes were made from. Ids cannot tell, since
// any two stacks may be numbered alike. But two images all but never have the same measurements.
#pragma once

#include "base/observer.hpp"
#include "pipeline/codes.hpp"

namespace vqmorph {

/// Whether a galaxy of the codes was measured otherwise in the folder's clusters.fits, which has
/// the same rows.
bool are_of_other_images(const io::Path& folder, const Codes& codes);

/// Call it before the classes beside a file of labels are replaced by those of these codes. Labels
/// that are not yet in its journal go there, as the old galaxies'.
void keep_labels_with_their_images(const io::Path& labels, const Codes& codes,
                                   const Observer& observer);

}  // namespace vqmorph
