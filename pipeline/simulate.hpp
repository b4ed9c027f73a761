#pragma once

#include <vector>

#include "base/observer.hpp"
#include "io/images/image_array.hpp"
#include "io/tables/table.hpp"

namespace vqmorph {

struct Simulation {
  io::Ids ids;
  std::vector<float> pixels;
  io::Table truth;  ///< Each galaxy's type and parameters.

  /// It refers to these pixels.
  [[nodiscard]] io::ImageArray images() const;
};

/// A galaxy depends on the seed and its number alone.
Simulation simulate(Index count, std::uint64_t seed = 0, const Observer& observer = {});

}  // namespace vqmorph
