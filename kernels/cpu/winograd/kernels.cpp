#include "kernels/cpu/winograd/kernels.hpp"

#include "kernels/cpu/onednn.hpp"
#include "kernels/cpu/winograd/vector_loops.hpp"

namespace vqmorph::cpu::winograd {
namespace {

#ifdef __x86_64__
struct Avx512 {
  using Vector = float __attribute__((vector_size(64)));
  static constexpr int kVectors = 2;
  static constexpr int kRows = 8;

  template <class Loop, class... Arguments>
  __attribute__((target("avx512f"))) static void run(Arguments... arguments) {
    Loop::run(arguments...);
  }
};

/// For channels that are an odd multiple of 16.
struct NarrowAvx512 : Avx512 {
  static constexpr int kVectors = 1;
};

struct Avx2 {
  using Vector = float __attribute__((vector_size(32)));
  static constexpr int kVectors = 2;
  static constexpr int kRows = 6;

  template <class Loop, class... Arguments>
  __attribute__((target("avx2,fma"))) static void run(Arguments... arguments) {
    Loop::run(arguments...);
  }
};
#endif

}  // namespace

const std::vector<Kernels>& available_kernels() {
  static const std::vector<Kernels> kAvailable = [] {
    std::vector<Kernels> found;
#ifdef __x86_64__
    if (onednn::has_avx512()) {
      found.push_back(make_kernels<Avx512>("avx512"));
      found.push_back(make_kernels<NarrowAvx512>("narrow avx512"));
    }
    if (onednn::has_avx2() && __builtin_cpu_supports("fma")) {
      found.push_back(make_kernels<Avx2>("avx2"));
    }
#endif
    return found;
  }();
  return kAvailable;
}

}  // namespace vqmorph::cpu::winograd
