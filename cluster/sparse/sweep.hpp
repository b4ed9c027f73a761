#pragma once

#include "cluster/sparse/neighbours.hpp"

namespace vqmorph::sparse {

/// Merges listed pairs for as long as they are below every horizon, which proves that no unlisted
/// pair is lower. It stops there or at about `few` clusters, and gives the lowest horizon's height.
double sweep(Forest& forest, std::vector<Neighbours>& neighbours, Index few);

}  // namespace vqmorph::sparse
