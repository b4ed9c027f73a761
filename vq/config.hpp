// The parts of a recipe that the trainer reads. docs/research.md describes them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/stamp_shape.hpp"
#include "kernels/view_style.hpp"

namespace vqmorph {

inline constexpr Index kMinBatch = 4;
inline constexpr Index kMaxWidth = 1024;
inline constexpr Index kMaxResidualBlocks = 16;
inline constexpr Index kMaxBackboneWidth = 64;
inline constexpr Index kMaxViews = 8;

/// The parts that a model may have, in the order of their weights, which checkpoints fix.
inline constexpr std::array kParts{"backbone", "encoder",   "quantiser", "decoder",
                                   "head",     "predictor", "novelty",   "colour"};
/// Simulations teach these, and training on a user's galaxies leaves them alone.
inline constexpr std::array kTaughtParts{"backbone", "predictor", "novelty"};

struct NetworkConfig {
  /// Each part's description, under its name. The sizes below count only where those name them.
  Json parts = Json::object();
  std::vector<std::string> outputs{};  ///< The predictor's, by the names of their Traits.
  std::vector<std::string> numbers{};  ///< That the networks are told beside each stamp.
  StampShape stamp{};
  Index width = 128;
  Index residual_width = 32;
  Index residual_blocks = 2;
  Index code_dim = 64;
  Index codebook = 16;
  Index backbone_width = 16;
  bool learn_projection = false;
  Index view_side = 0;  ///< If not 0, the model sees views, and not the stamp itself.
  LocalContrast local_contrast{};
  Index views = 1;  ///< Averaged for a galaxy's code.

  [[nodiscard]] bool taught() const { return parts.contains("backbone"); }
  [[nodiscard]] bool has_colour() const { return parts.contains("colour") && stamp.bands > 1; }
  [[nodiscard]] bool quantised() const { return parts.contains("quantiser"); }
  /// Rows of a training batch for each of its galaxies. A head compares two views of each.
  [[nodiscard]] Index copies() const { return parts.contains("head") ? 2 : 1; }
};

struct Schedule {
  Index steps = 6000;
  Index batch = 32;
  double learning_rate = 3e-4;
  bool cosine = false;        ///< The rate climbs briefly, and then falls as a cosine to zero.
  bool shrink_batch = false;  ///< To all the galaxies, if they are fewer.
  double weight_decay = 0;
};

struct Losses {
  /// Each loss's description. The numbers below count only where those or the quantiser name them.
  Json list = Json::array();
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

/// Galaxies on the host, with a row for each in every array that is not empty.
struct Examples {
  std::span<const float> stamps;
  std::span<const float> numbers{};
  /// The true values of the predictor's outputs. With these, the taught parts learn, and no others.
  std::span<const float> targets{};
};

}  // namespace vqmorph
