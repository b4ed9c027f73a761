// What can be made to go wrong with the emulated device. A program takes its defect from the
// variable VQMORPH_EMULATED_DEFECT.
//   cudnn-handle, cublas-handle   the library's handle cannot be made
//   launch                        no kernel of ours can be launched
//   idle                          kernels and library calls succeed and do nothing
//   nondeterministic              cuDNN has only such engines
//   finalize                      no execution plan can be finalised
//   best-engine, every-engine     its plan is finalised, but fails when it is executed
#pragma once

#include <cstdlib>
#include <string>
#include <utility>

namespace vqmorph::emulator {

inline std::string& defect() {
  static std::string name = [] {
    const char* given = std::getenv("VQMORPH_EMULATED_DEFECT");
    return given != nullptr ? given : "";
  }();
  return name;
}

class ScopedDefect {
 public:
  explicit ScopedDefect(std::string name) : before_(std::exchange(defect(), std::move(name))) {}
  ScopedDefect(const ScopedDefect&) = delete;
  ScopedDefect& operator=(const ScopedDefect&) = delete;
  ~ScopedDefect() { defect().swap(before_); }

 private:
  std::string before_;
};

}  // namespace vqmorph::emulator
