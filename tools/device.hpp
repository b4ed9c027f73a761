#pragma once

#include <string>

#include "kernels/select.hpp"
#include "tools/commands.hpp"

namespace vqmorph {

/// The back end that a command runs on.
class ChosenDevice {
 public:
  /// `turn` is the number of this process among those that share the machine.
  explicit ChosenDevice(const CommonOptions& common, int turn = 0);

  [[nodiscard]] Backend& backend() const { return *selection_.backend; }
  [[nodiscard]] bool is_gpu() const { return backend().name() != "cpu"; }
  /// For --precision.
  [[nodiscard]] Dtype type_for(const std::string& precision) const;
  /// Says which it is and why.
  void announce(const Console& console) const;

 private:
  Selection selection_;
};

}  // namespace vqmorph
