// The members' defaults are the paper's.
#pragma once

#include <cstdint>

#include "base/index.hpp"
#include "kernels/view_style.hpp"

namespace vqmorph {

inline constexpr Index kMinBatch = 4;
inline constexpr Index kMaxWidth = 1024;
inline constexpr Index kMaxResidualBlocks = 16;
inline constexpr Index kMaxViews = 8;

enum class ModelKind : std::uint8_t {
  kVqVae,
  /// The convolutional autoencoder that the paper compares with. Only `width` applies to it.
  kCae,
  /// The contrast recipe's VQ-VAE, which sees views of a galaxy and learns to give them one code.
  kContrastive,
};

inline constexpr double kCaeLearningRate = 1e-3;

struct NetworkConfig {
  ModelKind model = ModelKind::kVqVae;
  Index width = 128;
  Index residual_width = 32;
  Index residual_blocks = 2;
  Index code_dim = 64;
  Index codebook = 16;
  LocalContrast local_contrast{};  ///< From here on, the contrastive model's.
  Index views = 1;                 ///< Averaged for a galaxy's code.
  bool learn_projection = false;

  [[nodiscard]] constexpr bool quantised() const { return model != ModelKind::kCae; }
  [[nodiscard]] constexpr bool contrastive() const { return model == ModelKind::kContrastive; }
};

struct TrainConfig {
  Index steps = 6000;
  Index batch = 32;
  double learning_rate = 3e-4;
  double commitment = 0.25;
  double lambda = 0.1;  ///< The weight of the silhouette penalty.
  Index silhouette_start = 1000;
  bool silhouette_gradient = false;
  double temperature = 1;
  bool ema = false;
  double ema_decay = 0.99;
  double validation = 0.1;
  std::uint64_t seed = 0;
  double reconstruction_weight = 1;
  double pair_weight = 0;  ///< Of the contrastive loss.
  double pair_temperature = 1;
  Augmentation augmentation{};
};

/// The contrast recipe's defaults. docs/recipe.md gives the reasons.
inline constexpr NetworkConfig kContrastNetwork{.model = ModelKind::kContrastive,
                                                .width = 64,
                                                .code_dim = 4,
                                                .local_contrast = {.field = 0.8F,
                                                                   .fine_sigma = 0.6F,
                                                                   .broad_sigma = 1.6F,
                                                                   .unit = 0.05F,
                                                                   .floor = 0.03F},
                                                .views = kMaxViews};

inline constexpr TrainConfig kContrastTraining{.steps = 1000,
                                               .batch = 96,
                                               .learning_rate = 2e-3,
                                               .lambda = 0,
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

}  // namespace vqmorph
