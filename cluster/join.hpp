#pragma once

#include <functional>

#include "base/index.hpp"

namespace vqmorph {

/// A merge as a linkage finds it, after those that made its parts but otherwise in any order.
/// Clusters are named by their first galaxy's row.
struct Join {
  Index kept = 0;
  Index absorbed = 0;
  double height = 0;  ///< In mismatches, squared for Ward.
};

/// How far a linkage has come. It cannot know how many passes it will need.
struct LinkProgress {
  Index pass = 0;  ///< From 1.
  Index clusters = 0;
  Index pairs_done = 0;  ///< Of galaxies, in this pass.
  Index pairs = 0;
};

using LinkObserver = std::function<void(const LinkProgress&)>;

}  // namespace vqmorph
