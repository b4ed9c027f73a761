// The default recipe, whose backbone simulations have taught. docs/recipe.md gives the reasons.
#include "pipeline/recipes/list.hpp"

namespace vqmorph {

Recipe types_recipe() {
  Recipe recipe;
  recipe.name = "types";
  recipe.preprocessing = {.method = &kFisheyeStamps};
  recipe.network = {.model = &kTaught,
                    .width = 32,
                    .code_dim = 4,
                    .local_contrast = {.fine_sigma = 0.5F,
                                       .broad_sigma = 2,
                                       .unit = 0.05F,
                                       .floor = 0.03F,
                                       .with_brightness = true},
                    .views = 4,
                    .learn_projection = true};
  recipe.losses = {.lambda = 0,
                   .pair_weight = 1,
                   .pair_temperature = 0.2,
                   .augmentation = {.zoom = 0.1F,
                                    .shear = 0.1F,
                                    .shift = 0.02F,
                                    .tone = 0.5F,
                                    .gain = 0.15F,
                                    .offset = 0.02F,
                                    .noise = 0.02F,
                                    .tilt = 0.15F}};
  recipe.schedule = {
      .steps = 400, .batch = 48, .learning_rate = 1e-3, .cosine = true, .shrink_batch = true};
  recipe.selection = {.keep_last = true};  // The rate ends at zero.
  recipe.own_settings = {"codebook", "code_dim", "commitment", "ema", "ema_decay"};
  recipe.ingredients = {{"pairs", [](Recipe& r) { r.losses.pair_weight = 0; }},
                        {"decoder", [](Recipe& r) { r.losses.reconstruction_weight = 0; }},
                        {"adapting", [](Recipe& r) { r.network.learn_projection = false; }}};
  return recipe;
}

}  // namespace vqmorph
