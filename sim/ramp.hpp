#pragma once

#include <algorithm>
#include <cmath>

namespace vqmorph {

/// 0 at `from` and 1 at `to`, which may be the lesser.
inline double ramp(double x, double from, double to) {
  return std::clamp((x - from) / (to - from), 0.0, 1.0);
}

inline double log_ramp(double x, double from, double to) {
  return ramp(std::log(std::max(x, 1e-9)), std::log(from), std::log(to));
}

}  // namespace vqmorph
