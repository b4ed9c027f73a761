#pragma once

#include <chrono>

#include "kernels/backend.hpp"

namespace vqmorph {

/// The mean wall time of one of `runs` runs in a row, in milliseconds, up to when the last is done.
inline double time_ms(Backend& backend, const Operation& operation, Index runs) {
  backend.synchronize();
  const auto start = std::chrono::steady_clock::now();
  for (Index i = 0; i < runs; ++i) {
    operation();
  }
  backend.synchronize();
  const std::chrono::duration<double, std::milli> elapsed =
      std::chrono::steady_clock::now() - start;
  return elapsed.count() / static_cast<double>(runs);
}

}  // namespace vqmorph
