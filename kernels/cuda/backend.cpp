#include "kernels/cuda/backend.hpp"

#include <nvtx3/nvToolsExt.h>

#include <string>
#include <utility>

#include "base/error.hpp"
#include "kernels/cuda/plans.hpp"

namespace vqmorph {
namespace {

using cuda::check;

cudaDeviceProp open_device(int turn) {
  int count = 0;  // Left unwritten when there is no driver.
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    fail("no NVIDIA driver for CUDA {} is installed", CUDART_VERSION / 1000);
  }
  if (status == cudaErrorNoDevice || (status == cudaSuccess && count == 0)) {
    fail("no GPU is visible");
  }
  check(status, "cudaGetDeviceCount");
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, turn % count), "cudaGetDeviceProperties");
  if (device.major * 10 + device.minor < 75) {
    fail("the {} is sm_{}{}, older than sm_75", std::string(device.name), device.major,
         device.minor);
  }
  check(cudaSetDevice(turn % count), "cudaSetDevice");
  return device;
}

/// A sequence of operations as one CUDA graph: a step's hundred or so launches become one.
class Replay {
 public:
  Replay(cudaStream_t stream, Operation sequence)
      : stream_(stream), sequence_(std::move(sequence)) {}

  void operator()() {
    // The libraries load their kernels on first use, which must not happen during a capture.
    if (!std::exchange(warm_, true)) {
      sequence_();
      return;
    }
    if (!graph_) {
      capture();
    }
    check(cudaGraphLaunch(graph_.get(), stream_), "cudaGraphLaunch");
  }

 private:
  void capture() {
    check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal),
          "cudaStreamBeginCapture");
    cudaGraph_t graph = nullptr;
    try {
      sequence_();
    } catch (...) {
      if (cudaStreamEndCapture(stream_, &graph) == cudaSuccess) {
        cudaGraphDestroy(graph);
      }
      throw;
    }
    check(cudaStreamEndCapture(stream_, &graph), "cudaStreamEndCapture");
    cudaGraphExec_t executable = nullptr;
    const cudaError_t status = cudaGraphInstantiate(&executable, graph, 0);
    cudaGraphDestroy(graph);
    check(status, "cudaGraphInstantiate");
    graph_.reset(executable, cudaGraphExecDestroy);
  }

  cudaStream_t stream_;
  Operation sequence_;
  bool warm_ = false;
  std::shared_ptr<CUgraphExec_st> graph_;
};

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(int turn) : device_(open_device(turn)) {}

  [[nodiscard]] std::string name() const override { return "cuda"; }

  [[nodiscard]] std::string description() const override {
    return fmt::format("{}, sm_{}{}, cuDNN {}.{}", std::string(device_.name), device_.major,
                       device_.minor, cudnn_version_ / 10000, cudnn_version_ / 100 % 100);
  }

  /// Turing's tensor cores have fp16 but no bf16.
  [[nodiscard]] Dtype fastest_type() const override {
    return device_.major >= 8 ? Dtype::kBf16 : Dtype::kF16;
  }

  [[nodiscard]] double memory() const override {
    return static_cast<double>(device_.totalGlobalMem);
  }

  std::shared_ptr<void> allocate(Index bytes) override { return context_.allocate(bytes); }

  std::shared_ptr<const void> share(const void* host, Index bytes) override {
    const std::shared_ptr<void> memory = allocate(bytes);
    copy(memory.get(), host, bytes);
    return memory;
  }

  void copy(void* to, const void* from, Index bytes) override {
    if (bytes > 0) {
      check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, context_.stream()),
            "cudaMemcpyAsync");
    }
    synchronize();
  }

  void synchronize() override {
    check(cudaStreamSynchronize(context_.stream()), "cudaStreamSynchronize");
  }

  Operation plan(const OperationSpec& spec) override {
    return std::visit([this](const auto& op) { return cuda::plan(context_, op); }, spec);
  }

  Operation record(Operation sequence) override {
    return Replay(context_.stream(), std::move(sequence));
  }

  Operation label(const std::string& name, Operation operation) override {
    return chain({[name] { nvtxRangePushA(name.c_str()); }, std::move(operation), nvtxRangePop});
  }

  cuda::Context& context() { return context_; }

 private:
  cudaDeviceProp device_;
  // Loading both libraries now lets --device auto choose the CPU when one is missing.
  std::size_t cudnn_version_ = (cuda::cublas(), cuda::cudnn().version());
  cuda::Context context_;
};

}  // namespace

cuda::Context& cuda::context_of(Backend& backend) {
  return dynamic_cast<CudaBackend&>(backend).context();
}

std::unique_ptr<Backend> make_cuda_backend(int turn) { return std::make_unique<CudaBackend>(turn); }

}  // namespace vqmorph
