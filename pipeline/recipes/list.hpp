// To add a recipe, put a file in this folder and a line in this list. The first is the default.
// A saved model names its recipe, and takes from it whatever the file does not say. So a released
// recipe must keep its meaning: a new setting's default must do what was done before.
#pragma once

#include "pipeline/recipe.hpp"

// clang-format off
#define VQ_EACH_RECIPE(ENTRY) \
  ENTRY(types_recipe) \
  ENTRY(contrast_recipe) \
  ENTRY(paper_recipe) \
  ENTRY(cae_recipe)
// clang-format on

namespace vqmorph {

#define VQ_DECLARE(name) Recipe name();
VQ_EACH_RECIPE(VQ_DECLARE)
#undef VQ_DECLARE

}  // namespace vqmorph
