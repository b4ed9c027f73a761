#pragma once

#include <string>
#include <vector>

#include "base/index.hpp"

namespace vqmorph {

/// One parameter of a network, on the host.
struct NamedArray {
  std::string name;
  std::vector<Index> shape;
  std::vector<float> values;

  bool operator==(const NamedArray&) const = default;
};

using Weights = std::vector<NamedArray>;

}  // namespace vqmorph
