#pragma once

#include <optional>
#include <vector>

namespace vqmorph {

/// What a catalogue says of a galaxy. For scoring classes only, never for making them.
struct Label {
  std::optional<bool> late;
  std::optional<double> ttype;
  std::optional<bool> bar;

  bool operator==(const Label&) const = default;
};

/// One for each galaxy; empty where the catalogue does not list it.
using Labels = std::vector<std::optional<Label>>;

}  // namespace vqmorph
