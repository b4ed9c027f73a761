// Shows a recipe, and checks it.
#pragma once

#include "io/tables/table.hpp"
#include "pipeline/recipe.hpp"

namespace vqmorph {

/// Of a built-in recipe, a recipe's file, or a model: "builtin", its file or its run's folder.
Recipe recipe_of(const std::string& name);
/// The same as a file. That of a built-in recipe has its comments.
std::string recipe_as_yaml(const std::string& name);

struct RecipeCheck {
  /// A row for each layer: its type, the shape of its output, its number of weights, and the
  /// largest error of their gradients, if they learn.
  io::Table layers;
  std::vector<std::string> wrong;  ///< The layers whose gradients are.
};

/// Checks the recipe's gradients on the CPU, by finite differences.
RecipeCheck check_recipe(const Recipe& recipe);

}  // namespace vqmorph
