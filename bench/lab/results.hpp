#pragma once

#include <string>
#include <vector>

#include "kernels/backend.hpp"

namespace vqmorph::lab {

/// Holds a variant to the shipped kernel, which the conformance suite holds to plain loops.
class Referee {
 public:
  /// Runs the shipped kernel once. Whatever that overwrote is put back here, after each check, and
  /// when the referee goes.
  Referee(Backend& backend, const OperationSpec& spec, const Operation& shipped);
  Referee(const Referee&) = delete;
  Referee& operator=(const Referee&) = delete;
  ~Referee() { restore(); }

  /// What is wrong with its results; empty if nothing.
  [[nodiscard]] std::string fault_of(const Operation& variant) const;
  void restore() const;
  /// Of all that the operation may write.
  [[nodiscard]] double bytes() const;

  /// One result, and how far the length of a variant's may stray, as a share.
  struct Numbers {
    std::vector<double> values;
    double tolerance = 0;
    bool codes = false;  ///< Then that is the share that may differ at all.
  };

 private:
  Backend* backend_;
  OperationSpec spec_;
  std::vector<std::pair<void*, std::vector<std::byte>>> saved_;
  std::vector<Numbers> expected_;
};

}  // namespace vqmorph::lab
