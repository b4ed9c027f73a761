#pragma once

#include "kernels/backend.hpp"

namespace vqmorph {

/// A back end that is another in all but how it plans.
class WrappedBackend : public Backend {
 public:
  /// It gives an empty operation to leave one to the inner back end, which can then put it on a
  /// fork.
  using Planner = std::function<Operation(Backend& inner, const OperationSpec&)>;

  WrappedBackend(Planner planner, std::shared_ptr<Backend> inner, std::string remark = "")
      : inner_(std::move(inner)), planner_(std::move(planner)), remark_(std::move(remark)) {}

  [[nodiscard]] std::string name() const override { return inner_->name(); }
  [[nodiscard]] std::string description() const override { return inner_->description() + remark_; }
  [[nodiscard]] Dtype fastest_type() const override { return inner_->fastest_type(); }
  [[nodiscard]] double memory() const override { return inner_->memory(); }
  [[nodiscard]] bool shares_memory() const override { return inner_->shares_memory(); }
  [[nodiscard]] Index encoding_batch() const override { return inner_->encoding_batch(); }
  std::shared_ptr<void> allocate(Index bytes) override { return inner_->allocate(bytes); }
  std::shared_ptr<const void> share(const void* host, Index bytes) override {
    return inner_->share(host, bytes);
  }
  void copy(void* to, const void* from, Index bytes) override { inner_->copy(to, from, bytes); }
  void synchronize() override { inner_->synchronize(); }
  void rest() override { inner_->rest(); }
  std::shared_ptr<void> host_side(const std::shared_ptr<void>& block, Index bytes) override {
    return inner_->host_side(block, bytes);
  }
  void start_copy(void* to, const void* from, Index bytes) override {
    inner_->start_copy(to, from, bytes);
  }
  Operation record(Operation sequence) override { return inner_->record(std::move(sequence)); }
  std::optional<Index> count_launches(const Operation& sequence) override {
    return inner_->count_launches(sequence);
  }
  Operation label(const std::string& name, Operation operation) override {
    return inner_->label(name, std::move(operation));
  }

  Operation plan(const OperationSpec& spec) override {
    Operation own = planner_(*inner_, spec);
    return own ? std::move(own) : inner_->plan(spec);
  }
  std::unique_ptr<Fork> make_fork() override { return std::make_unique<WrappedFork>(*this); }

 private:
  class WrappedFork final : public Fork {
   public:
    explicit WrappedFork(WrappedBackend& backend)
        : backend_(&backend), fork_(backend.inner_->make_fork()) {}

    Operation plan(const OperationSpec& spec) override {
      Operation own = backend_->planner_(*backend_->inner_, spec);
      return own ? std::move(own) : fork_->plan(spec);
    }
    Operation plan_join() override { return fork_->plan_join(); }

   private:
    WrappedBackend* backend_;
    std::unique_ptr<Fork> fork_;
  };

  std::shared_ptr<Backend> inner_;
  Planner planner_;
  std::string remark_;
};

}  // namespace vqmorph
