#pragma once

#include <unistd.h>

#include <string_view>

#include "base/error.hpp"

namespace vqmorph {

/// Refuses an allocation that cannot fit, before the kernel's out-of-memory killer has to.
inline void require_memory(double bytes, std::string_view purpose) {
  constexpr double kGiB = 0x1p30;
  const double installed =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (bytes > 0.9 * installed) {
    fail("{} would take {:.1f} GiB of memory, and this machine has {:.1f} GiB", purpose,
         bytes / kGiB, installed / kGiB);
  }
}

}  // namespace vqmorph
