// Simulated stamps, with what a network should say of each.
#pragma once

#include "base/observer.hpp"
#include "base/traits.hpp"
#include "pipeline/recipe.hpp"

namespace vqmorph {

struct Lessons {
  std::vector<float> stamps;
  std::vector<float> numbers;
  std::vector<float> targets;  ///< The traits that are the recipe's outputs.
  std::vector<Traits> traits;
  std::vector<Traits> ideals;  ///< Those of a sharp, deep image.
};

/// A lesson depends on the recipe's seed, the name of the `series` and its own number alone.
Lessons make_lessons(const Recipe& recipe, std::string_view series, Index count,
                     const Observer& observer);

/// The first that show a galaxy clearly, with only their stamps and numbers.
Lessons clear_lessons(const Lessons& lessons);

}  // namespace vqmorph
