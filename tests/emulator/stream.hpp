#pragma once

#include <cuda_runtime_api.h>

#include <functional>

namespace vqmorph::emulator {

/// Does the work now, or adds it to the graph that the stream is capturing.
void enqueue(cudaStream_t stream, std::function<void()> work);

/// The nodes on the longest path through the latest graph to be captured.
int longest_chain();

/// For the next cudaGetLastError.
void leave_error(cudaError_t error);

/// The compute capability that the device reports, such as 75.
void set_architecture(int value);

}  // namespace vqmorph::emulator
