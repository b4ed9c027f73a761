#pragma once

#include <optional>
#include <string>

#include "kernels/backend.hpp"

namespace vqmorph::lab {

/// What one run does. With no arithmetic worth counting, it is judged by the bytes that it writes.
struct Work {
  double flops = 0;
  double bytes = 0;
  double pairs = 0;  ///< Of galaxies. Each counts as one byte of a matrix of distances.
};

/// `written` is the bytes of the operation's results.
Work work_of(const OperationSpec& spec, double written);

/// Times operations on Google Benchmark, and prints each beside the machine's ceiling.
class Stopwatch {
 public:
  Stopwatch(Backend& backend, Dtype type, double seconds)
      : backend_(&backend), type_(type), seconds_(seconds) {}

  /// Gives the milliseconds of a run. On a GPU, operations that do not wait for it are timed
  /// `in_a_graph` of many, as a step runs them, or the launches would be all that is measured.
  /// `shipped_ms` is what to compare it with, if anything.
  double time(const std::string& name, const Operation& operation, Work work, bool in_a_graph,
              double shipped_ms = 0);

 private:
  Backend* backend_;
  Dtype type_;
  double seconds_;
  /// The best rates a second seen for a large matrix product and for a large copy.
  std::optional<Work> ceiling_;
};

}  // namespace vqmorph::lab
