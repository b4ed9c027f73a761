// Stands in for MPI in a build without it.
#include "base/error.hpp"
#include "tools/ranks.hpp"

namespace vqmorph {

// NOLINTBEGIN(readability-convert-member-functions-to-static)
void Ranks::join(int /*group*/) {
  fail("this build has no MPI, so it cannot run as several ranks; install Open MPI and rebuild");
}

std::int64_t Ranks::all_reduce_min(std::int64_t number) const { return number; }
// NOLINTEND(readability-convert-member-functions-to-static)

}  // namespace vqmorph
