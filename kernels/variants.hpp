// Other ways to do an operation than the one that is shipped. Those in bench/lab/variants enter
// themselves here when a program starts.
#pragma once

#include "kernels/arena.hpp"
#include "kernels/select.hpp"

namespace vqmorph {

struct KernelVariant {
  std::string device;  ///< "cpu" or "cuda".
  std::string name;    ///< Variants of several operations may share one.
  std::string_view operation;
  /// The arena is for scratch memory, and outlives the operation. A variant gives an empty
  /// operation for operands that it does not handle.
  std::function<Operation(Arena&, const OperationSpec&)> plan;

  /// Empty unless it is for this device, this operation and these operands.
  [[nodiscard]] Operation plan_on(Backend& backend, const OperationSpec& spec) const;
};

std::vector<KernelVariant>& kernel_variants();

/// The back end, with the variants of this name in place of its own kernels. Throws if it has none,
/// if it fails the trial, or if the trial has no use for them.
std::unique_ptr<Backend> with_variant(std::unique_ptr<Backend> backend, const std::string& name,
                                      const GpuTrial& trial);

}  // namespace vqmorph
