#pragma once

#include <span>
#include <vector>

#include "base/index.hpp"

namespace vqmorph {

/// Flattened index maps, one row a galaxy.
struct CodeMatrix {
  Index positions = 0;
  std::vector<Code> values;

  [[nodiscard]] Index rows() const { return positions == 0 ? 0 : std::ssize(values) / positions; }

  [[nodiscard]] std::span<const Code> row(Index i) const {
    return std::span(values).subspan(i * positions, positions);
  }

  [[nodiscard]] CodeMatrix select(std::span<const Index> chosen) const {
    CodeMatrix result{positions, {}};
    result.values.reserve(chosen.size() * positions);
    for (const Index i : chosen) {
      result.values.insert(result.values.end(), row(i).begin(), row(i).end());
    }
    return result;
  }

  bool operator==(const CodeMatrix&) const = default;
};

}  // namespace vqmorph
