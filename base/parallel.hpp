#pragma once

#include <exception>

#include "base/index.hpp"

namespace vqmorph {

/// Calls work(i) for each i under `count`, on OpenMP's threads, for pieces of uneven cost. An
/// exception must not leave an OpenMP region, so one of them is thrown when all have ended.
void parallel_for(Index count, const auto& work) {
  std::exception_ptr fatal;
#pragma omp parallel for schedule(dynamic) if (count > 1)
  for (Index i = 0; i < count; ++i) {
    try {
      work(i);
    } catch (...) {
#pragma omp critical
      fatal = std::current_exception();
    }
  }
  if (fatal) {
    std::rethrow_exception(fatal);
  }
}

}  // namespace vqmorph
