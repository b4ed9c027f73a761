#pragma once

#include "cluster/sparse/pair_finder.hpp"

namespace vqmorph::sparse {

/// Makes all remaining merges, from one pass that stores the sum between each pair of clusters.
void finish(Backend& backend, Forest& forest, const PassObserver& observe);

}  // namespace vqmorph::sparse
