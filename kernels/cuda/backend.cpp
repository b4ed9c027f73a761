#include "kernels/cuda/backend.hpp"

#include <nvtx3/nvToolsExt.h>

#include <string>
#include <utility>

#include "base/error.hpp"
#include "kernels/cuda/fork.hpp"
#include "kernels/cuda/graph.hpp"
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

  [[nodiscard]] bool shares_memory() const override { return false; }

  [[nodiscard]] Index encoding_batch() const override {
    return round_up(Index{2} * device_.multiProcessorCount, 32);
  }

  std::shared_ptr<void> allocate(Index bytes) override { return context_.allocate(bytes); }

  std::shared_ptr<const void> share(const void* host, Index bytes) override {
    const std::shared_ptr<void> memory = allocate(bytes);
    copy(memory.get(), host, bytes);
    return memory;
  }

  void copy(void* to, const void* from, Index bytes) override { context_.copy(to, from, bytes); }

  std::shared_ptr<void> host_side(const std::shared_ptr<void>& /*block*/, Index bytes) override {
    void* memory = nullptr;
    check(cudaHostAlloc(&memory, std::max<Index>(bytes, 1), cudaHostAllocDefault),
          fmt::format("cudaHostAlloc of {} MiB", bytes >> 20));
    return {memory, cudaFreeHost};
  }

  void start_copy(void* to, const void* from, Index bytes) override {
    context_.start_copy(to, from, bytes);
  }

  void synchronize() override {
    context_.synchronize();
    side_.synchronize();
  }

  void rest() override {
    synchronize();
    context_.trim_workspace();
  }

  Operation plan(const OperationSpec& spec) override {
    return std::visit([this](const auto& op) { return cuda::plan(context_, op); }, spec);
  }

  std::unique_ptr<Fork> make_fork() override { return cuda::make_fork(context_, side_); }

  Operation record(Operation sequence) override {
    return cuda::record_graph(context_.stream(), std::move(sequence));
  }

  std::optional<Index> count_launches(const Operation& sequence) override {
    return cuda::count_graph_nodes(context_.stream(), sequence);
  }

  Operation label(const std::string& name, Operation operation) override {
    return chain({[name] { nvtxRangePushA(name.c_str()); }, std::move(operation), nvtxRangePop});
  }

  cuda::Context& context() { return context_; }

 private:
  cudaDeviceProp device_;
  // Both libraries are loaded now, so that a missing one is named before anything is planned.
  std::size_t cudnn_version_ = (cuda::cublas(), cuda::cudnn().version());
  cuda::Context context_{{device_.multiProcessorCount, static_cast<Index>(device_.totalGlobalMem)}};
  /// For forks. Handles and workspaces cannot serve two streams at once.
  cuda::Context side_{context_.card()};
};

}  // namespace

cuda::Context& cuda::context_of(Backend& backend) {
  return dynamic_cast<CudaBackend&>(backend).context();
}

std::unique_ptr<Backend> make_cuda_backend(int turn) { return std::make_unique<CudaBackend>(turn); }

}  // namespace vqmorph
