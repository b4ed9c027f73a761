#pragma once

#include <functional>
#include <optional>
#include <string>

#include "kernels/arena.hpp"

namespace vqmorph::bench {

/// What one run of a benchmark does. Bytes are the least that it must read and write.
struct Work {
  double flops = 0;
  double bytes = 0;
  double pairs = 0;
};

/// Registers one back end's benchmarks, in its fastest type, and reports each beside the ceilings.
class Suite {
 public:
  /// Allocates in the arena, and plans.
  using Setup = std::function<Operation(Arena&)>;

  explicit Suite(Backend& backend) : backend_(&backend) {}

  [[nodiscard]] Dtype type() const { return backend_->fastest_type(); }
  [[nodiscard]] bool on_gpu() const { return backend_->name() != "cpu"; }

  /// `in_a_graph` is for operations that do not wait for the device: on a GPU they are timed in a
  /// graph of many, as a step runs them, or the launches would be all that is measured.
  void add(const std::string& name, Work work, Setup setup, bool in_a_graph = true);

 private:
  Backend* backend_;
  std::optional<Work> ceiling_;
};

/// The best rates a second seen for a large matrix product and for a large copy.
Work measure_ceiling(Backend& backend);

void add_network_benchmarks(Suite& suite);
void add_clustering_benchmarks(Suite& suite);

}  // namespace vqmorph::bench
