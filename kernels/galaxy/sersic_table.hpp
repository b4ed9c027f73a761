// Sersic profiles as sums of Gaussians (Hogg & Lang 2013), whose convolution with a PSF is exact.
#pragma once

#include <array>

#include "base/index.hpp"

namespace vqmorph::galaxy {

inline constexpr double kMinSersicIndex = 0.3;
inline constexpr double kMaxSersicIndex = 8;

/// For a flux and a half-light radius of 1, at even steps of the logarithm of the index. There is
/// one knot beyond each end of its range.
struct SersicTable {
  static constexpr int kParts = 10;
  static constexpr int kSteps = 32;

  struct Part {
    float flux;
    float log_variance;
  };

  std::array<std::array<Part, kParts>, kSteps + 3> knots;
};

/// It is made at the first call.
const SersicTable& sersic_table();

}  // namespace vqmorph::galaxy
