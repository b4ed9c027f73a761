#pragma once

#include <initializer_list>
#include <utility>

#include "base/traits.hpp"

namespace vqmorph::test {

/// The rest are 0.
inline Traits traits_with(std::initializer_list<std::pair<Trait, double>> values) {
  Traits traits;
  for (const auto& [trait, value] : values) {
    traits[trait] = static_cast<float>(value);
  }
  return traits;
}

}  // namespace vqmorph::test
