#pragma once

#include <string>

#include "kernels/select.hpp"
#include "tools/commands.hpp"

namespace vqmorph {

/// For --precision.
Dtype type_for(const Backend& backend, const std::string& precision);

/// The back end that a command runs on.
class ChosenDevice {
 public:
  /// A GPU must pass the trial. `turn` is the number of this process among those that share the
  /// machine.
  ChosenDevice(const CommonOptions& common, const GpuTrial& trial, int turn = 0);

  [[nodiscard]] Backend& backend() const { return *selection_.backend; }
  [[nodiscard]] bool is_gpu() const { return backend().name() != "cpu"; }
  /// Says which it is and why.
  void announce(const Console& console) const;

 private:
  DeviceChoice selection_;
};

}  // namespace vqmorph
