#pragma once

#include "base/label.hpp"
#include "io/files.hpp"
#include "io/ids.hpp"

namespace vqmorph::io {

/// Reads the labels of the given galaxies from a text table with an id column and at least one of
/// `late` and `ttype`. Throws if it lists none of them.
Labels read_labels(const Path& path, const Ids& ids);

}  // namespace vqmorph::io
