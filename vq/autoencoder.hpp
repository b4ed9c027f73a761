#pragma once

#include "nn/network.hpp"
#include "vq/config.hpp"

namespace vqmorph {

/// The whole model on a back end, for one batch size. A training step is its four programs in
/// order, after `images` has been filled.
class Autoencoder {
 public:
  /// The VQ-VAE's reconstruction error is divided by `variance`, that of the training pixels.
  Autoencoder(Backend& backend, const NetworkConfig& network, const TrainConfig& training,
              const Weights& weights, Dtype type, double variance);
  Autoencoder(const Autoencoder&) = delete;
  Autoencoder& operator=(const Autoencoder&) = delete;
  ~Autoencoder() = default;

  Arena arena;
  Parameters parameters;

  Index copies;  ///< As in NetworkConfig.
  View<float> images;
  Tensor latents;
  View<Code> codes;       ///< Empty for the CAE.
  Tensor reconstruction;  ///< For the CAE, before its sigmoid.
  View<float> image_errors;
  View<float> silhouette;  ///< One number.
  View<TrainState> state;
  View<StepRecord> history;
  /// What else a step leaves for the next: Adam's moments and the codebook's running counts.
  std::vector<View<float>> running;

  Program encode;    ///< Images to latents.
  Program decode;    ///< Latents to codes, reconstruction and errors.
  Program backward;  ///< Errors to the parameters' gradients.
  Program update;    ///< Adam, and the step's record.
  /// Codes to `silhouette`, if the step leaves that out because the loss gives it no weight.
  Program score;
};

/// The loss of the step whose record this is, numbered from 0.
double loss_of(const StepRecord& record, Index step, const TrainConfig& config, double variance);

}  // namespace vqmorph
