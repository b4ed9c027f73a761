#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace vqmorph {

/// The least of the machine's memory and the limits that ulimit, a batch queue or a container set.
inline double memory_limit() {
  static const double kLimit = [] {
    double limit =
        static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
      if (rlimit found{}; getrlimit(resource, &found) == 0) {
        limit = std::min(limit, static_cast<double>(found.rlim_cur));
      }
    }
    // Each line is NUMBER:CONTROLLERS:GROUP, with no controllers in version 2. A limit on any group
    // above ours binds too.
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
      const bool unified = line.starts_with("0::");
      if (!unified && line.find(":memory:") == std::string::npos) {
        continue;
      }
      for (std::string group = line.substr(line.find('/')) + "/"; !group.empty();) {
        group.erase(group.rfind('/'));
        std::ifstream file(unified ? "/sys/fs/cgroup" + group + "/memory.max"
                                   : "/sys/fs/cgroup/memory" + group + "/memory.limit_in_bytes");
        if (double bytes = 0; file >> bytes) {
          limit = std::min(limit, bytes);
        }
      }
    }
    return limit;
  }();
  return kLimit;
}

/// Refuses an allocation that cannot fit, before the kernel's out-of-memory killer has to.
inline void require_memory(double bytes, std::string_view purpose) {
  constexpr double kGiB = 0x1p30;
  if (bytes > 0.9 * memory_limit()) {
    fail("{} would take {:.1f} GiB of memory, and this process may have {:.1f} GiB", purpose,
         bytes / kGiB, memory_limit() / kGiB);
  }
}

}  // namespace vqmorph
