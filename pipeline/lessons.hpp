// Simulated stamps, with what a network should say of each.
#pragma once

#include "base/observer.hpp"
#include "base/traits.hpp"
#include "pipeline/recipe.hpp"
#include "vq/encoder.hpp"

namespace vqmorph {

struct Lessons {
  std::vector<float> stamps;
  std::vector<float> numbers;
  std::vector<float> targets;  ///< The traits that are the recipe's outputs.
  std::vector<Traits> traits;
  std::vector<Traits> presences;  ///< `trusted` if it is of a galaxy, in linear flux.
};

/// A lesson depends on the recipe's seed, the name of the `series` and its own number alone.
Lessons make_lessons(const Recipe& recipe, std::string_view series, Index count,
                     const Observer& observer);

/// The first that show a galaxy clearly, with only their stamps and numbers.
Lessons clear_lessons(const Lessons& lessons);

/// Each feature's Rates, from so many new lessons. There are none unless it has every output.
Json fit_rates(Encoder encoder, const Recipe& recipe, Index count, const Observer& observer);

}  // namespace vqmorph
