// Our recipe that learns from the user's galaxies alone. docs/contrast.md gives the reasons.
#include "pipeline/recipes/list.hpp"

namespace vqmorph {

Recipe contrast_recipe() {
  Recipe recipe;
  recipe.name = "contrast";
  recipe.preprocessing = {.method = &kContrastStamps};
  recipe.network = {.model = &kContrastive,
                    .width = 64,
                    .code_dim = 4,
                    .local_contrast = {.field = 0.8F,
                                       .fine_sigma = 0.6F,
                                       .broad_sigma = 1.6F,
                                       .unit = 0.05F,
                                       .floor = 0.03F},
                    .views = kMaxViews};
  recipe.losses = {.lambda = 0,
                   .revive = true,
                   .pair_weight = 1,
                   .pair_temperature = 0.1,
                   .augmentation = {.zoom = 0.2F,
                                    .shear = 0.55F,
                                    .shift = 0.03F,
                                    .companions = 1.3F,
                                    .tone = 1,
                                    .gain = 0.3F,
                                    .offset = 0.04F,
                                    .noise = 0.02F}};
  recipe.schedule = {
      .steps = 1000, .batch = 96, .learning_rate = 2e-3, .cosine = true, .shrink_batch = true};
  recipe.selection = {.keep_last = true};  // The rate ends at zero.
  recipe.own_settings = {"codebook", "code_dim", "commitment", "ema", "ema_decay"};
  recipe.ingredients = {{"deblending", [](Recipe& r) { r.preprocessing.deblend = false; }},
                        {"stretch", [](Recipe& r) { r.preprocessing.stretch = false; }},
                        {"resizing", [](Recipe& r) { r.preprocessing.resize = false; }},
                        {"rounding", [](Recipe& r) { r.preprocessing.round = false; }},
                        {"contrast", [](Recipe& r) { r.network.local_contrast.contrast = false; }},
                        {"warps",
                         [](Recipe& r) {
                           Augmentation& range = r.losses.augmentation;
                           range.zoom = range.shear = range.shift = 0;
                         }},
                        {"companions", [](Recipe& r) { r.losses.augmentation.companions = 0; }},
                        {"tones",
                         [](Recipe& r) {
                           Augmentation& range = r.losses.augmentation;
                           range.tone = range.gain = range.offset = 0;
                         }},
                        {"noise", [](Recipe& r) { r.losses.augmentation.noise = 0; }},
                        {"pairs", [](Recipe& r) { r.losses.pair_weight = 0; }},
                        {"decoder", [](Recipe& r) { r.losses.reconstruction_weight = 0; }},
                        {"fixed-projection", [](Recipe& r) { r.network.learn_projection = true; }},
                        {"averaging", [](Recipe& r) { r.network.views = 1; }}};
  return recipe;
}

}  // namespace vqmorph
