// The defaults are the paper's.
#pragma once

#include <cstdint>

#include "base/index.hpp"

namespace vqmorph {

inline constexpr Index kMaxWidth = 1024;
inline constexpr Index kMaxResidualBlocks = 16;

enum class ModelKind : std::uint8_t {
  kVqVae,
  /// The convolutional autoencoder that the paper compares with. Only `width` applies to it.
  kCae,
};

inline constexpr double kCaeLearningRate = 1e-3;

struct NetworkConfig {
  ModelKind model = ModelKind::kVqVae;
  Index width = 128;
  Index residual_width = 32;
  Index residual_blocks = 2;
  Index code_dim = 64;
  Index codebook = 16;

  [[nodiscard]] constexpr bool quantised() const { return model == ModelKind::kVqVae; }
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
};

}  // namespace vqmorph
