#include "kernels/cuda/graph.hpp"

#include <memory>
#include <utility>

namespace vqmorph::cuda {
namespace {

using Graph = std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)>;

Graph capture(cudaStream_t stream, const Operation& sequence) {
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "cudaStreamBeginCapture");
  cudaGraph_t graph = nullptr;
  try {
    sequence();
  } catch (...) {
    if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) {
      cudaGraphDestroy(graph);
    }
    throw;
  }
  check(cudaStreamEndCapture(stream, &graph), "cudaStreamEndCapture");
  return {graph, cudaGraphDestroy};
}

}  // namespace

Operation record_graph(cudaStream_t stream, Operation sequence) {
  return [stream, sequence = std::move(sequence), warm = false,
          graph = std::shared_ptr<CUgraphExec_st>()]() mutable {
    // The libraries load their kernels on first use, which must not happen during a capture.
    if (!std::exchange(warm, true)) {
      sequence();
      return;
    }
    if (!graph) {
      cudaGraphExec_t executable = nullptr;
      check(cudaGraphInstantiate(&executable, capture(stream, sequence).get(), 0),
            "cudaGraphInstantiate");
      graph.reset(executable, cudaGraphExecDestroy);
    }
    check(cudaGraphLaunch(graph.get(), stream), "cudaGraphLaunch");
  };
}

Index count_graph_nodes(cudaStream_t stream, const Operation& sequence) {
  std::size_t count = 0;
  check(cudaGraphGetNodes(capture(stream, sequence).get(), nullptr, &count), "cudaGraphGetNodes");
  return static_cast<Index>(count);
}

}  // namespace vqmorph::cuda
