#pragma once

#include "kernels/backend.hpp"
#include "kernels/cuda/vendor.hpp"

namespace vqmorph::cuda {

/// From its second call on, the sequence is replayed as one CUDA graph: the host launches it once.
Operation record_graph(cudaStream_t stream, Operation sequence);

/// The nodes of the sequence's graph, which is not run. A library's call may make several.
Index count_graph_nodes(cudaStream_t stream, const Operation& sequence);

}  // namespace vqmorph::cuda
