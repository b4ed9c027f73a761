#include <sys/auxv.h>
#include <unistd.h>

#include <cstdlib>

#include "tools/commands.hpp"

namespace {

/// Idle OpenMP threads spin for milliseconds, which halves the speed of programs that share their
/// cores. The runtime reads its settings only when it is loaded, so the program sets them and
/// starts again. If it cannot, it goes on as it is. python/vqmorph/_threads.py sets the same.
void let_idle_threads_sleep(char** arguments) {
  // With no base address, the loader itself was run, and is what would start again.
  if (std::getenv("OMP_WAIT_POLICY") == nullptr && std::getenv("GOMP_SPINCOUNT") == nullptr &&
      getauxval(AT_BASE) != 0) {
    setenv("OMP_WAIT_POLICY", "passive", 1);
    setenv("GOMP_SPINCOUNT", "1000", 1);  // Tens of microseconds: the gap between two layers.
    // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel gives it.
    execv(reinterpret_cast<const char*>(getauxval(AT_EXECFN)), arguments);
  }
}

}  // namespace

int main(int argc, char** argv) {
  let_idle_threads_sleep(argv);
  return vqmorph::VQMORPH_MAIN(argc, argv);
}
