#pragma once

#include "base/code_matrix.hpp"
#include "pipeline/compute.hpp"

namespace vqmorph {

/// SciPy's linkage(pdist(codes, "hamming"), method), up to ties: (n - 1) x 4 numbers.
std::vector<double> linkage_matrix(const CodeMatrix& codes, std::string_view method,
                                   const Compute& compute = {}, const Observer& observer = {});

}  // namespace vqmorph
