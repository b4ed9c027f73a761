#include "tools/ranks.hpp"

#include <cstdlib>

#include "base/random.hpp"
#include "io/text.hpp"

namespace vqmorph {
namespace {

bool several(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr && io::parse_number<int>(text).value_or(1) > 1;
}

/// Starting MPI takes a good part of a second, and fails under an srun that does not serve it.
bool launched_with_others() {
  return several("OMPI_COMM_WORLD_SIZE") || several("PMI_SIZE") ||
         (several("SLURM_STEP_NUM_TASKS") && std::getenv("PMIX_RANK") != nullptr);
}

}  // namespace

Ranks::Ranks(const io::Path& output) {
  if (launched_with_others()) {
    // Tasks of one job that were each given their own output work alone.
    join(static_cast<int>(hash_combine(0, std::filesystem::absolute(output).string()) >> 33U));
  }
}

void Ranks::collective(const std::function<void()>& work) const {
  std::exception_ptr error;
  try {
    work();
  } catch (...) {
    error = std::current_exception();
  }
  const int own = error ? rank_ : size_;
  const std::int64_t first = world_ ? all_reduce_min(own) : own;
  if (first == rank_) {
    std::rethrow_exception(error);
  }
  if (first < size_) {
    throw AnotherRankFailed();
  }
}

bool Ranks::agree(std::uint32_t number) const {
  if (!world_) {
    return true;
  }
  const std::int64_t lowest = all_reduce_min(number);
  return lowest == -all_reduce_min(-std::int64_t{number});
}

}  // namespace vqmorph
