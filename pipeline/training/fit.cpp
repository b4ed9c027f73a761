// The calls of Model that train.
#include "pipeline/training/training.hpp"

namespace vqmorph {

Model Model::fit(const ImageSource& images, const Recipe& recipe, const FitOptions& options,
                 const Observer& observer) {
  return Training(images, recipe, options, observer, false).train();
}

std::pair<Model, Codes> Model::fit_and_encode(const ImageSource& images, const Recipe& recipe,
                                              const FitOptions& options, const Observer& observer) {
  recipe.require_codes();
  Training training(images, recipe, options, observer, true);
  Model model = training.train();
  std::optional<Codes> codes = training.encode_from_memory(model);
  if (!codes) {
    codes = model.encode(
        images, {.compute = options.compute, .measuring = options.measuring, .rotated = true},
        observer);
  }
  return {std::move(model), std::move(*codes)};
}

}  // namespace vqmorph
