#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/backend.hpp"

namespace vqmorph {

/// Named operations, planned once and run in order.
class Program {
 public:
  struct Entry {
    std::string name;
    Operation operation;
    std::optional<OperationSpec> spec;  ///< Empty for a join.
    bool deferred = false;
  };

  explicit Program(Backend& backend) : backend_(&backend) {}

  /// `name` is LAYER/PASS.
  void add(const std::string& name, const OperationSpec& spec);
  /// Adds an operation on a Fork: its results are there only after the next `join`, and until
  /// then its operands must not change.
  void defer(const std::string& name, const OperationSpec& spec);
  void join(const std::string& name);
  void append(const Program& other);

  void operator()() const;

  [[nodiscard]] Backend& backend() const { return *backend_; }
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  Backend* backend_;
  std::shared_ptr<Fork> fork_;
  std::vector<Entry> entries_;
};

}  // namespace vqmorph
