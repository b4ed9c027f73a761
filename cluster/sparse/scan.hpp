#pragma once

#include "cluster/sparse/neighbours.hpp"
#include "cluster/sparse/pair_finder.hpp"

namespace vqmorph::sparse {

/// Renews the lists of the clusters whose horizon is at most `height`, by comparing them with all
/// others. A new horizon is the rank of about the cluster's (`each` x its size)th nearest
/// neighbour.
void scan(Backend& backend, const Forest& forest, std::vector<Neighbours>& neighbours,
          double height, Index each, const PassObserver& observe);

}  // namespace vqmorph::sparse
