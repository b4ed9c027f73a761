#pragma once

#include <cstdlib>
#include <memory>

#include "io/files.hpp"
#include "io/text.hpp"
#include "pipeline/distributed/ranks.hpp"

namespace vqmorph {

/// The ranks that were started to write this output. Throws if the build has no MPI.
std::unique_ptr<Ranks> start_mpi(const io::Path& output);

/// Those, if mpirun or srun started several, and otherwise this process alone. Starting MPI takes a
/// good part of a second, and fails under an srun that does not serve it.
inline std::unique_ptr<Ranks> join_ranks(const io::Path& output) {
  const auto several = [](const char* variable) {
    const char* text = std::getenv(variable);
    return text != nullptr && io::parse_number<int>(text).value_or(1) > 1;
  };
  const bool launched = several("OMPI_COMM_WORLD_SIZE") || several("PMI_SIZE") ||
                        (several("SLURM_STEP_NUM_TASKS") && std::getenv("PMIX_RANK") != nullptr);
  return launched ? start_mpi(output) : std::make_unique<Ranks>();
}

}  // namespace vqmorph
