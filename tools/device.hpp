#pragma once

#include <string>

#include "kernels/select.hpp"
#include "tools/commands.hpp"

namespace vqmorph {

/// The back end that a command runs on.
class ChosenDevice {
 public:
  explicit ChosenDevice(const CommonOptions& common);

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
