#include "vq/autoencoder.hpp"

#include <optional>

#include "vq/architecture.hpp"
#include "vq/quantiser.hpp"

namespace vqmorph {

Autoencoder::Autoencoder(Backend& backend, const NetworkConfig& network,
                         const TrainConfig& training, const Weights& weights, Dtype type,
                         double variance)
    : arena(backend),
      parameters(arena, weights, type),
      images(arena.zeros<float>(training.batch * kStampPixels)),
      image_errors(arena.zeros<float>(training.batch)),
      history(arena.zeros<StepRecord>(training.steps)),
      encode(arena),
      decode(arena),
      backward(arena),
      update(arena) {
  // A pixel's gradient is near 1e-5, where fp16 has few bits left.
  const bool scale_loss = type == Dtype::kF16;
  state = arena.copy_of<TrainState>({{.loss_scale = scale_loss ? 256.F : 1.F}});

  const Architecture front = encoder_architecture(network);
  const FeatureMap input = make_map(arena, front.input, training.batch, type, false);
  const Network encoder(arena, front, parameters, input, true);
  std::optional<Quantiser> quantiser;
  if (network.quantised()) {
    codes = quantiser.emplace(arena, parameters, encoder.output()).codes();
  }
  const Network decoder(arena, decoder_architecture(network), parameters,
                        quantiser ? quantiser->output() : encoder.output(), true);
  latents = encoder.output().value;
  reconstruction = decoder.output().value;
  EndStep end;

  encode.add("batch/round", Pointwise{as_tensor(images), input.value});
  encoder.add_forward(encode);

  if (quantiser) {
    quantiser->add_forward(decode);
  }
  decoder.add_forward(decode);
  const double divisor = (quantiser ? variance : 1) * static_cast<double>(images.size);
  const View<float> entropies = quantiser ? View<float>() : arena.zeros<float>(training.batch);
  decode.add("loss/forward", PixelLoss{reconstruction, images, static_cast<float>(1 / divisor),
                                       state, image_errors, decoder.output().gradient, entropies});

  decoder.add_backward(backward);
  if (quantiser) {
    quantiser->add_backward(backward, training, state);
    quantiser->report_to(end);
  }
  encoder.add_backward(backward);

  update.add("adam/update",
             parameters.make_adam(static_cast<float>(training.learning_rate), state));
  end.entropies = entropies;
  end.image_errors = image_errors;
  end.pixels = images.size;
  end.scale_loss = scale_loss;
  end.history = history;
  end.state = state;
  update.add("loss/record", end);
}

double loss_of(const StepRecord& record, Index step, const TrainConfig& config, double variance) {
  if (record.codes_used == 0) {  // The CAE.
    return record.cross_entropy;
  }
  const double latent_weight = config.commitment + (config.ema ? 0 : 1);
  const double penalty =
      step >= config.silhouette_start ? config.lambda * (1 - record.silhouette) : 0;
  return record.error / variance + latent_weight * record.latent_error + penalty;
}

}  // namespace vqmorph
