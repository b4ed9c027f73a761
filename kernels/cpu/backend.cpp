#include "kernels/cpu/backend.hpp"

#include <omp.h>

#include <cstring>
#include <new>

#include "base/error.hpp"
#include "base/memory.hpp"
#include "kernels/cpu/hamming.hpp"
#include "kernels/cpu/plans.hpp"

namespace vqmorph {
namespace {

class CpuBackend final : public Backend {
 public:
  [[nodiscard]] std::string name() const override { return "cpu"; }

  [[nodiscard]] std::string description() const override {
    return fmt::format("{} threads, oneDNN {}, {} popcount", omp_get_max_threads(),
                       cpu::onednn_version(), cpu::hamming_kernels().front().name);
  }

  [[nodiscard]] Dtype fastest_type() const override {
    return cpu::has_native_bf16() ? Dtype::kBf16 : Dtype::kF32;
  }

  std::shared_ptr<void> allocate(Index bytes) override {
    static constexpr std::align_val_t kAlignment{256};
    require_memory(static_cast<double>(bytes), "one buffer of this run");
    void* memory = ::operator new(bytes, kAlignment);
    std::memset(memory, 0, bytes);
    return {memory, [](void* block) { ::operator delete(block, kAlignment); }};
  }

  std::shared_ptr<const void> share(const void* host, Index /*bytes*/) override {
    return {host, [](const void*) {}};
  }

  void copy(void* to, const void* from, Index bytes) override {
    if (bytes > 0) {
      std::memcpy(to, from, bytes);
    }
  }

  void synchronize() override {}

  Operation plan(const OperationSpec& spec) override {
    return std::visit([](const auto& op) { return cpu::plan(op); }, spec);
  }

  Operation record(Operation sequence) override { return sequence; }
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend() { return std::make_unique<CpuBackend>(); }

}  // namespace vqmorph
