#pragma once

#include <string>
#include <vector>

#include "kernels/arena.hpp"

namespace vqmorph {

/// Named operations, planned once and run in order.
class Program {
 public:
  struct Entry {
    std::string name;
    Operation operation;
  };

  explicit Program(Arena& arena) : arena_(&arena) {}

  /// `name` is LAYER/PASS.
  void add(const std::string& name, const OperationSpec& spec);
  void append(const Program& other);

  void operator()() const;

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  Arena* arena_;
  std::vector<Entry> entries_;
};

/// Plans an operation of a network. A convolution whose fine map has one channel would fill one
/// lane of each vector, on any hardware, so it becomes a matrix product over unfolded patches.
Operation plan_layer_operation(Arena& arena, const OperationSpec& spec);

}  // namespace vqmorph
