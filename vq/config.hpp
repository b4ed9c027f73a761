// The parts of a recipe that the trainer reads. The members' defaults are the paper's.
#pragma once

#include <cstdint>

#include "base/stamp_shape.hpp"
#include "kernels/view_style.hpp"
#include "vq/models/family.hpp"

namespace vqmorph {

inline constexpr Index kMinBatch = 4;
inline constexpr Index kMaxWidth = 1024;
inline constexpr Index kMaxResidualBlocks = 16;
inline constexpr Index kMaxBackboneWidth = 64;
inline constexpr Index kMaxViews = 8;

struct NetworkConfig {
  const ModelFamily* model = &kVqVae;
  StampShape stamp{};
  Index width = 128;
  Index residual_width = 32;
  Index residual_blocks = 2;
  Index code_dim = 64;
  Index codebook = 16;
  LocalContrast local_contrast{};  ///< From here on, of a model that sees views.
  Index views = 1;                 ///< Averaged for a galaxy's code.
  bool learn_projection = false;
  Index backbone_width = 16;  ///< The channels of its first layer. The others follow.

  [[nodiscard]] bool taught() const { return model->backbone != nullptr; }
  [[nodiscard]] bool has_colour() const { return model->colour != nullptr && stamp.bands > 1; }
  [[nodiscard]] bool quantised() const { return model->codebook != nullptr; }
  /// Rows of a training batch for each of its galaxies. A head compares two views of each.
  [[nodiscard]] Index copies() const { return model->head != nullptr ? 2 : 1; }
};

struct Schedule {
  Index steps = 6000;
  Index batch = 32;
  double learning_rate = 3e-4;
  bool cosine = false;        ///< The rate climbs briefly, and then falls as a cosine to zero.
  bool shrink_batch = false;  ///< To all the galaxies, if they are fewer.
};

struct Losses {
  double reconstruction_weight = 1;
  double commitment = 0.25;
  double lambda = 0.1;  ///< The weight of the silhouette penalty.
  Index silhouette_start = 1000;
  bool silhouette_gradient = false;
  double temperature = 1;  ///< Of that gradient's soft codes.
  bool ema = false;        ///< The codebook follows moving averages, and not a loss.
  double ema_decay = 0.99;
  bool revive = false;     ///< A vector that a batch leaves unused moves onto a latent.
  double pair_weight = 0;  ///< Of the contrastive loss, NT-Xent.
  double pair_temperature = 1;
  Augmentation augmentation{};
};

/// Which step's model is kept.
struct Selection {
  double validation = 0.1;  ///< The share of the galaxies that is held out.
  bool keep_last = false;   ///< Or else the best by error and silhouette.
};

struct TrainConfig {
  Schedule schedule{};
  Losses losses{};
  Selection selection{};
  std::uint64_t seed = 0;
};

}  // namespace vqmorph
