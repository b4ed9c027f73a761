#pragma once

#include "io/images/frames.hpp"

namespace vqmorph::io {

/// Finds the sources on the frames of the first band, and places each on all the frames that it is
/// on. Throws if there is none.
Catalogue detect_sources(Frames& frames, const ReadOptions& options);

}  // namespace vqmorph::io
