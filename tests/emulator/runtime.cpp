// The calls of the CUDA runtime that the back end makes, on the host's heap. As on a GPU, whatever
// would wait or allocate fails while a stream is being captured. A graph is replayed in the order
// that is furthest from that of its capture, so that a missing edge gives a wrong result.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "tests/emulator/stream.hpp"
#include "tests/emulator/threads.hpp"

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
struct CUgraph_st {
  struct Node {
    std::function<void()> work;
    std::set<int> after;  ///< Every node that must be done first, directly or not.
    int depth = 1;
  };

  std::vector<Node> nodes;
  std::vector<cudaStream_t> streams;
};
struct CUgraphExec_st : CUgraph_st {};
/// A stream's place in a capture, which an event can remember.
struct CUevent_st {
  CUgraph_st* capture = nullptr;
  std::set<int> after;
};
struct CUstream_st : CUevent_st {};

namespace {

int architecture = 90;
int captures = 0;
int latest_chain = 0;
cudaError_t last_error = cudaSuccess;

cudaError_t unless_capturing() {
  return captures > 0 ? cudaErrorStreamCaptureUnsupported : cudaSuccess;
}

}  // namespace

void vqmorph::emulator::set_architecture(int value) { architecture = value; }

int vqmorph::emulator::longest_chain() { return latest_chain; }

void vqmorph::emulator::leave_error(cudaError_t error) { last_error = error; }

void vqmorph::emulator::enqueue(cudaStream_t stream, std::function<void()> work) {
  if (stream == nullptr) {
    fault("work on the default stream is not ordered with the back end's");
  }
  if (stream->capture == nullptr) {
    if (captures > 0) {
      fault("work on a stream that was not forked from the capture would be left out of it");
    }
    work();
    return;
  }
  std::vector<CUgraph_st::Node>& nodes = stream->capture->nodes;
  int depth = 1;
  for (const int earlier : stream->after) {
    depth = std::max(depth, nodes[earlier].depth + 1);
  }
  nodes.push_back({std::move(work), stream->after, depth});
  stream->after.insert(static_cast<int>(nodes.size()) - 1);
  latest_chain = std::max(latest_chain, depth);
}

const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorNoKernelImageForDevice ? "no kernel image is available"
                                                  : "an emulated error";
}

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* device, int /*number*/) {
  *device = {};
  std::string_view("emulated GPU").copy(device->name, sizeof device->name);
  device->totalGlobalMem = std::size_t{8} << 30U;
  device->multiProcessorCount = 1;
  device->major = architecture / 10;
  device->minor = architecture % 10;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int number) { return number == 0 ? cudaSuccess : cudaErrorInvalidDevice; }

cudaError_t cudaMalloc(void** memory, size_t bytes) {
  if (captures > 0 || posix_memalign(memory, 256, bytes) != 0) {
    return cudaErrorMemoryAllocation;
  }
  std::memset(*memory, 0xff, bytes);
  return cudaSuccess;
}

cudaError_t cudaFree(void* memory) {
  std::free(memory);
  return unless_capturing();
}

cudaError_t cudaHostAlloc(void** memory, size_t bytes, unsigned /*flags*/) {
  return cudaMalloc(memory, bytes);
}

cudaError_t cudaFreeHost(void* memory) { return cudaFree(memory); }

cudaError_t cudaMemsetAsync(void* memory, int value, size_t bytes, cudaStream_t stream) {
  vqmorph::emulator::enqueue(stream, [=] { std::memset(memory, value, bytes); });
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  vqmorph::emulator::enqueue(stream, [=] { std::memcpy(to, from, bytes); });
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  *stream = new CUstream_st;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) { return unless_capturing(); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  *event = new CUevent_st;
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  *event = {stream->capture, stream->after};
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  if (event->capture == nullptr) {
    return stream->capture == nullptr ? cudaSuccess : cudaErrorStreamCaptureIsolation;
  }
  if (stream->capture == nullptr) {
    stream->capture = event->capture;
    stream->capture->streams.push_back(stream);
  }
  stream->after.insert(event->after.begin(), event->after.end());
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  ++captures;
  latest_chain = 0;
  stream->capture = new CUgraph_st{{}, {stream}};
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  --captures;
  *graph = stream->capture;
  const bool joined = stream->after.size() == (*graph)->nodes.size();
  for (CUstream_st* member : (*graph)->streams) {
    *member = {};
  }
  if (!joined) {
    delete std::exchange(*graph, nullptr);
    return cudaErrorStreamCaptureUnjoined;
  }
  return cudaSuccess;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  *count = graph->nodes.size();
  return nodes == nullptr ? cudaSuccess : cudaErrorNotSupported;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  *executable = new CUgraphExec_st{*graph};
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  const std::vector<CUgraph_st::Node>& nodes = executable->nodes;
  for (std::set<int> done; done.size() < nodes.size();) {
    int latest = static_cast<int>(nodes.size()) - 1;
    while (done.contains(latest) || !std::ranges::includes(done, nodes[latest].after)) {
      --latest;
    }
    vqmorph::emulator::enqueue(stream, nodes[latest].work);
    done.insert(latest);
  }
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  delete executable;
  return cudaSuccess;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
