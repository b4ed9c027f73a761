#pragma once

#include <vector>

#include "base/code_matrix.hpp"
#include "cluster/join.hpp"
#include "kernels/backend.hpp"

namespace vqmorph {

/// Complete linkage, or else single, on a matrix of all distances. Ties are settled by the rows.
std::vector<Join> link_by_matrix(Backend& backend, const CodeMatrix& codes, bool complete,
                                 const LinkObserver& observe);

}  // namespace vqmorph
