#include "vq/autoencoder.hpp"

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
  const Quantiser quantiser(arena, parameters, encoder.output());
  const Network decoder(arena, decoder_architecture(network), parameters, quantiser.output(), true);
  latents = encoder.output().value;
  codes = quantiser.codes();
  reconstruction = decoder.output().value;

  encode.add("batch/round", Pointwise{as_tensor(images), input.value});
  encoder.add_forward(encode);

  quantiser.add_forward(decode);
  decoder.add_forward(decode);
  const auto weight = static_cast<float>(1 / (variance * static_cast<double>(images.size)));
  decode.add("loss/forward", SquaredError{reconstruction, images, weight, state, image_errors,
                                          decoder.output().gradient});

  decoder.add_backward(backward);
  quantiser.add_backward(backward, training, state);
  encoder.add_backward(backward);

  update.add("adam/update",
             parameters.make_adam(static_cast<float>(training.learning_rate), state));
  EndStep end;
  end.image_errors = image_errors;
  end.pixels = images.size;
  end.scale_loss = scale_loss;
  end.history = history;
  end.state = state;
  quantiser.report_to(end);
  update.add("loss/record", end);
}

double loss_of(const StepRecord& record, Index step, const TrainConfig& config, double variance) {
  const double latent_weight = config.commitment + (config.ema ? 0 : 1);
  const double penalty =
      step >= config.silhouette_start ? config.lambda * (1 - record.silhouette) : 0;
  return record.error / variance + latent_weight * record.latent_error + penalty;
}

}  // namespace vqmorph
