// Stands in for MPI in a build without it.
#include "tools/mpi.hpp"

namespace vqmorph {

std::unique_ptr<Ranks> start_mpi(const io::Path& /*output*/) {
  fail("this build has no MPI, so it cannot run as several ranks; install Open MPI and rebuild");
}

}  // namespace vqmorph
