#pragma once

#include <span>
#include <string_view>

#include "base/named_array.hpp"
#include "base/random.hpp"
#include "nn/architecture.hpp"
#include "nn/weights.hpp"

namespace vqmorph {

struct NetworkConfig;

/// A kind of network, as the parts that it has. The trainer and the encoder ask only about these.
struct ModelFamily {
  using Part = Architecture (*)(const NetworkConfig&);

  std::string_view name;  ///< As files record it.
  Part encoder;           ///< From a stamp or a view to the latents.
  Part decoder;           ///< From the latents, quantised if there is a codebook, to the stamp.
  /// Its first vectors. A model without one makes no codes.
  NamedArray (*codebook)(const NetworkConfig&, Random) = nullptr;
  Part head = nullptr;  ///< From the code to where the contrastive loss compares two views.
  /// From the latents to one number for each of `outputs`, which become columns beside the code.
  Part predictor = nullptr;
  std::span<const std::string_view> outputs{};
  Initialiser encoder_start = Initialiser::kSonnet;
  Initialiser others_start = Initialiser::kSonnet;
  bool sees_views = false;    ///< Or else the stamp itself.
  bool draws_logits = false;  ///< The loss is then their cross-entropy, and not a squared error.
};

/// Of Cheng et al. 2021.
extern const ModelFamily kVqVae;
/// The convolutional autoencoder that they compare it with. Only `width` applies to it.
extern const ModelFamily kCae;
/// A VQ-VAE that sees views of a galaxy, and learns to give them one code.
extern const ModelFamily kContrastive;

}  // namespace vqmorph
