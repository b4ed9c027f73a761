#pragma once

#include <initializer_list>
#include <utility>

#include "base/traits.hpp"

namespace vqmorph::test {

/// The rest are 0, but that the image is sharp and deep.
inline Traits traits_with(std::initializer_list<std::pair<Trait, double>> values) {
  Traits traits;
  traits[Trait::kResolution] = traits[Trait::kDepth] = 1;
  for (const auto& [trait, value] : values) {
    traits[trait] = static_cast<float>(value);
  }
  return traits;
}

}  // namespace vqmorph::test
