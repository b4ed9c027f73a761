// Cheng et al. 2021: their VQ-VAE, and the convolutional autoencoder that they compare it with.
#include "pipeline/recipes/list.hpp"

namespace vqmorph {

Recipe paper_recipe() {
  Recipe recipe;  // Its parts' defaults are the paper's.
  recipe.name = "paper";
  recipe.own_settings = {"codebook",  "code_dim",         "commitment",          "ema",
                         "ema_decay", "clip_sigma",       "residual_width",      "residual_blocks",
                         "lambda",    "silhouette_start", "silhouette_gradient", "temperature"};
  return recipe;
}

Recipe cae_recipe() {
  Recipe recipe;
  recipe.name = "cae";
  recipe.network.model = &kCae;
  recipe.losses.lambda = 0;
  recipe.schedule.learning_rate = 1e-3;
  recipe.own_settings = {"clip_sigma"};
  return recipe;
}

}  // namespace vqmorph
