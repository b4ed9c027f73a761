#pragma once

#include "kernels/cpu/backend.hpp"
#include "kernels/wrapped_backend.hpp"

namespace vqmorph::test {

/// A back end with a test's own `plan`, to watch what is planned or to spoil it. It passes for a
/// GPU.
class WrappedBackend final : public vqmorph::WrappedBackend {
 public:
  explicit WrappedBackend(Planner planner, std::unique_ptr<Backend> inner = make_cpu_backend())
      : vqmorph::WrappedBackend(std::move(planner), std::move(inner)) {}

  [[nodiscard]] std::string name() const override { return "wrapped"; }
  [[nodiscard]] bool shares_memory() const override { return false; }
  Operation record(Operation sequence) override { return sequence; }
};

}  // namespace vqmorph::test
