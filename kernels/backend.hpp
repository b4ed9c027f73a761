#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "kernels/operations.hpp"

namespace vqmorph {

/// A planned operation, bound to its operands. Calling it allocates nothing (but for Shuffle,
/// ClosePairs, Standardise and Measure) and may return before the work is done. It must not outlive
/// its back end.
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

/// Work whose results are not needed at once, such as the gradients of weights, which only Adam
/// reads. A back end may run it beside other work, or put it off and do many pieces together.
class Fork {
 public:
  Fork() = default;
  Fork(const Fork&) = delete;
  Fork& operator=(const Fork&) = delete;
  virtual ~Fork() = default;

  /// From the call of this operation to that of the join, nothing may read its results or change
  /// its operands.
  virtual Operation plan(const OperationSpec& spec) = 0;
  /// Completes all that was planned. The operations outlive the fork.
  virtual Operation plan_join() = 0;
};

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
  /// Whether operations can read any of the host's memory.
  [[nodiscard]] virtual bool shares_memory() const { return true; }
  /// How many stamps a network needs at once to keep the hardware busy.
  [[nodiscard]] virtual Index encoding_batch() const { return 32; }

  /// Zeroed memory, aligned to 256 bytes.
  virtual std::shared_ptr<void> allocate(Index bytes) = 0;
  /// Makes host memory readable by operations: a copy, or the memory itself where that will do.
  virtual std::shared_ptr<const void> share(const void* host, Index bytes) = 0;
  /// Copies in any direction, after all earlier operations, and waits until it is done.
  virtual void copy(void* to, const void* from, Index bytes) = 0;
  virtual void synchronize() = 0;
  /// The same before a pause, for which it gives back any large scratch memory.
  virtual void rest() { synchronize(); }
  /// Host memory through which to fill or read a block: pinned, or the block itself where the host
  /// can reach that.
  virtual std::shared_ptr<void> host_side(const std::shared_ptr<void>& block, Index /*bytes*/) {
    return block;
  }
  /// As `copy`, but it may not wait. Any host memory must be the host side of a block.
  virtual void start_copy(void* to, const void* from, Index bytes) {
    copy(to, from, to == from ? 0 : bytes);
  }

  /// Chooses the algorithm and allocates its scratch memory. Trying one may overwrite the results.
  virtual Operation plan(const OperationSpec& spec) = 0;
  /// Unless it is overridden, a fork runs each operation when it is called.
  virtual std::unique_ptr<Fork> make_fork();
  /// Prepares a fixed sequence of planned operations to be run many times.
  virtual Operation record(Operation sequence) = 0;

  /// The kernels that a sequence launches, on hardware that launches any. It must have run once.
  virtual std::optional<Index> count_launches(const Operation& /*sequence*/) { return {}; }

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
