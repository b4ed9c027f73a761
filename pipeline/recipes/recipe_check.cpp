#include "pipeline/recipes/recipe_check.hpp"

#include <cmath>

#include "io/formats/yaml.hpp"
#include "kernels/cpu/backend.hpp"
#include "pipeline/model.hpp"
#include "vq/gradient_check.hpp"
#include "vq/outline.hpp"

namespace vqmorph {

Recipe recipe_of(const std::string& name) {
  const bool model =
      name == kBuiltin || name.ends_with(".h5") || std::filesystem::is_directory(name);
  return model && recipe_text(name).empty()
             ? Model::load(name).recipe()
             : RecipeChanges{.name = name}.applied_to(default_recipe());
}

std::string recipe_as_yaml(const std::string& name) {
  if (const std::string_view text = recipe_text(name); !text.empty()) {
    return std::string(text);
  }
  const Recipe recipe = recipe_of(name);
  Json keys = as_json(recipe);
  if (recipe.schedule.shrink_batch) {
    keys["training"]["shrink_batch"] = true;
  }
  return io::format_yaml(keys);
}

RecipeCheck check_recipe(const Recipe& recipe) {
  using Shape = Outline::LayerShape;
  recipe.validate();
  const Outline outline(recipe.network, recipe);
  const std::vector<GradientError> found =
      check_gradients(*make_cpu_backend(), recipe.network, recipe);
  RecipeCheck check;
  io::Integers weights;
  io::Reals errors;
  for (const Shape& layer : outline.layers) {
    weights.push_back(0);
    for (const Declaration& array : outline.parameters) {
      weights.back() += array.name.starts_with(layer.name + '.') ? array.count() : 0;
    }
    errors.push_back(NAN);
    for (const auto& [array, error] : found) {
      errors.back() =
          array.starts_with(layer.name + '.') ? std::fmax(errors.back(), error) : errors.back();
    }
    if (errors.back() > kGradientTolerance) {
      check.wrong.push_back(layer.name);
    }
  }
  check.layers = {io::column_of<io::Texts>("layer", outline.layers, &Shape::name),
                  io::column_of<io::Texts>("type", outline.layers, &Shape::type),
                  io::column_of<io::Texts>("output", outline.layers,
                                           [](const Shape& layer) { return layer.output.text(); }),
                  {"weights", std::move(weights)},
                  {"gradient_error", std::move(errors)}};
  return check;
}

}  // namespace vqmorph
