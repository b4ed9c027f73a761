#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "kernels/cpu/backend.hpp"

namespace vqmorph::test {

/// The CPU back end with a test's own `plan`, to watch what is planned or to spoil it.
class WrappedBackend final : public Backend {
 public:
  using Planner = std::function<Operation(Backend& cpu, const OperationSpec&)>;

  explicit WrappedBackend(Planner planner) : planner_(std::move(planner)) {}

  [[nodiscard]] std::string name() const override { return "wrapped"; }
  [[nodiscard]] std::string description() const override { return "wrapped"; }
  [[nodiscard]] Dtype fastest_type() const override { return cpu_->fastest_type(); }
  [[nodiscard]] double memory() const override { return cpu_->memory(); }
  std::shared_ptr<void> allocate(Index bytes) override { return cpu_->allocate(bytes); }
  std::shared_ptr<const void> share(const void* host, Index bytes) override {
    return cpu_->share(host, bytes);
  }
  void copy(void* to, const void* from, Index bytes) override { cpu_->copy(to, from, bytes); }
  void synchronize() override {}
  Operation plan(const OperationSpec& spec) override { return planner_(*cpu_, spec); }
  Operation record(Operation sequence) override { return sequence; }

 private:
  Planner planner_;
  std::unique_ptr<Backend> cpu_ = make_cpu_backend();
};

}  // namespace vqmorph::test
