#pragma once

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
  /// From a view to features, which the encoder then reads. Simulations teach it and the next two,
  /// and training on a user's galaxies leaves them alone.
  Part backbone = nullptr;
  Part predictor = nullptr;  ///< From those features to the logits of the Traits.
  Part novelty = nullptr;    ///< Whitens them.
  /// From a stamp of several bands to what is added to the encoder's first layer.
  Part colour = nullptr;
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
/// A VQ-VAE on the features of a backbone that simulations have taught.
extern const ModelFamily kTaught;

/// Parts that those two share. The decoder is for a code whose every position describes the whole
/// galaxy. The codebook starts at the corners of a cube, so that at first a code is the signs of
/// its latent's numbers; if the cube has too few corners, all its vectors are random.
Architecture global_decoder(const NetworkConfig& config);
NamedArray corner_codebook(const NetworkConfig& config, Random random);

}  // namespace vqmorph
