#pragma once

#include <string>

#include "io/formats/csv.hpp"
#include "pipeline/classes.hpp"
#include "pipeline/model.hpp"
#include "pipeline/simulate.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/folder.hpp"

namespace vqmorph::test {

/// A recipe that trains in a moment.
inline Recipe small(const std::string& name, Index steps = 6) {
  Recipe recipe = recipe_named(name);
  recipe.set("width", 16);
  recipe.set("batch", 8);
  recipe.schedule.steps = steps;
  return recipe;
}

/// Drives the library on 40 simulated galaxies in memory.
class Pipeline : public InFolder {
 protected:
  Simulation galaxies = simulate(40);
  ImageSource images = ImageSource::from_array(galaxies.images());
};

template <class Cells>
const Cells& column(const io::Table& table, const std::string& name) {
  return std::get<Cells>(
      table.at(std::ranges::find(table, name, &io::Column::name) - table.begin()).values);
}

}  // namespace vqmorph::test
