#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "kernels/cpu/backend.hpp"

namespace vqmorph::test {

/// A back end with a test's own `plan`, to watch what is planned or to spoil it.
class WrappedBackend final : public Backend {
 public:
  using Planner = std::function<Operation(Backend& inner, const OperationSpec&)>;

  explicit WrappedBackend(Planner planner, std::unique_ptr<Backend> inner = make_cpu_backend())
      : planner_(std::move(planner)), inner_(std::move(inner)) {}

  [[nodiscard]] std::string name() const override { return "wrapped"; }
  [[nodiscard]] std::string description() const override { return "wrapped"; }
  [[nodiscard]] Dtype fastest_type() const override { return inner_->fastest_type(); }
  [[nodiscard]] double memory() const override { return inner_->memory(); }
  [[nodiscard]] bool shares_memory() const override { return false; }
  [[nodiscard]] Index encoding_batch() const override { return inner_->encoding_batch(); }
  std::shared_ptr<void> allocate(Index bytes) override { return inner_->allocate(bytes); }
  std::shared_ptr<const void> share(const void* host, Index bytes) override {
    return inner_->share(host, bytes);
  }
  void copy(void* to, const void* from, Index bytes) override { inner_->copy(to, from, bytes); }
  std::shared_ptr<void> host_side(const std::shared_ptr<void>& block, Index bytes) override {
    return inner_->host_side(block, bytes);
  }
  void start_copy(void* to, const void* from, Index bytes) override {
    inner_->start_copy(to, from, bytes);
  }
  void synchronize() override {}
  Operation plan(const OperationSpec& spec) override { return planner_(*inner_, spec); }
  Operation record(Operation sequence) override { return sequence; }

 private:
  Planner planner_;
  std::unique_ptr<Backend> inner_;
};

}  // namespace vqmorph::test
