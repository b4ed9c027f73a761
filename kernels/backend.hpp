#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "kernels/operations.hpp"

namespace vqmorph {

/// A planned operation, bound to its operands. Calling it allocates nothing (but for Shuffle and
/// ClosePairs) and may return before the work is done. It must not outlive its back end.
using Operation = std::function<void()>;

inline Operation chain(std::vector<Operation> operations) {
  return [operations = std::move(operations)] {
    for (const Operation& operation : operations) {
      operation();
    }
  };
}

/// An operation that keeps its scratch memory alive.
inline Operation holding(std::shared_ptr<void> memory, Operation operation) {
  return [held = std::pair(std::move(memory), std::move(operation))] { held.second(); };
}

/// The seam between the science, written once, and the hardware.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// "cpu" or "cuda".
  [[nodiscard]] virtual std::string name() const = 0;
  /// The hardware and libraries, for people.
  [[nodiscard]] virtual std::string description() const = 0;
  /// The type that this hardware multiplies fastest; fp32 works everywhere.
  [[nodiscard]] virtual Dtype fastest_type() const = 0;
  /// Bytes in all.
  [[nodiscard]] virtual double memory() const = 0;

  /// Zeroed memory, aligned to 256 bytes.
  virtual std::shared_ptr<void> allocate(Index bytes) = 0;
  /// Makes host memory readable by operations: a copy, or the memory itself where that will do.
  virtual std::shared_ptr<const void> share(const void* host, Index bytes) = 0;
  /// Copies in any direction, after all earlier operations, and waits until it is done.
  virtual void copy(void* to, const void* from, Index bytes) = 0;
  virtual void synchronize() = 0;

  /// Chooses the algorithm and allocates its scratch memory.
  virtual Operation plan(const OperationSpec& spec) = 0;
  /// Prepares a fixed sequence of planned operations to be run many times.
  virtual Operation record(Operation sequence) = 0;

  /// Makes an operation show under this name in the hardware's profiler, if it has one.
  virtual Operation label(const std::string& /*name*/, Operation operation) { return operation; }

  void run(const OperationSpec& spec) {
    const Operation operation = plan(spec);
    operation();
    synchronize();
  }

  template <class T>
  void upload(View<T> to, std::span<const std::type_identity_t<T>> from) {
    copy(to.data, from.data(), static_cast<Index>(from.size_bytes()));
  }

  template <class T>
  std::vector<std::remove_const_t<T>> download(View<T> from) {
    std::vector<std::remove_const_t<T>> result(from.size);
    copy(result.data(), from.data, from.size * Index{sizeof(T)});
    return result;
  }
};

}  // namespace vqmorph
