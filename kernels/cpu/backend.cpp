#include "kernels/cpu/backend.hpp"

#include <omp.h>

#include <cstring>

#include "base/error.hpp"
#include "base/memory.hpp"
#include "kernels/cpu/hamming.hpp"
#include "kernels/cpu/onednn.hpp"
#include "kernels/cpu/pages.hpp"
#include "kernels/cpu/plans.hpp"
#include "kernels/cpu/winograd/kernels.hpp"

namespace vqmorph {
namespace {

class CpuBackend final : public Backend {
 public:
  [[nodiscard]] std::string name() const override { return "cpu"; }

  [[nodiscard]] std::string description() const override {
    const auto& kernels = cpu::winograd::available_kernels();
    return fmt::format("{} threads, {} Winograd, oneDNN {}, {} popcount", omp_get_max_threads(),
                       kernels.empty() ? "no" : kernels.front().name, cpu::onednn::version(),
                       cpu::hamming_kernels().front().name);
  }

  [[nodiscard]] Dtype fastest_type() const override {
    return cpu::onednn::has_bf16() ? Dtype::kBf16 : Dtype::kF32;
  }

  [[nodiscard]] double memory() const override { return memory_limit(); }

  std::shared_ptr<void> allocate(Index bytes) override { return cpu::allocate_pages(bytes); }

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
