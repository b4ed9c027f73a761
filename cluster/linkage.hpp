#pragma once

#include <cstdint>

#include "base/code_matrix.hpp"
#include "cluster/tree.hpp"
#include "kernels/backend.hpp"

namespace vqmorph {

enum class Linkage : std::uint8_t { kWard, kAverage, kComplete, kSingle };

/// The tree that SciPy's linkage(pdist(codes, "hamming"), method) gives, up to ties, which are
/// settled by the order of the rows.
Tree link(Backend& backend, const CodeMatrix& codes, Linkage method);

}  // namespace vqmorph
