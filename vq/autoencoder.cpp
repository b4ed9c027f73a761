#include "vq/autoencoder.hpp"

#include <optional>

#include "base/random.hpp"
#include "vq/architecture.hpp"
#include "vq/descent.hpp"
#include "vq/encoding_networks.hpp"
#include "vq/quantiser.hpp"

namespace vqmorph {
namespace {

/// The head reads the quantised latents, as the decoder does, and adds to their gradient. Gives the
/// views' losses.
View<float> add_pair_loss(Autoencoder& model, const NetworkConfig& network,
                          const TrainConfig& training, const FeatureMap& quantised) {
  FeatureMap input = quantised;
  input.gradient = model.arena.tensor(input.value.size, input.value.type);
  const Network head(model.arena, network.model->head(network), model.parameters, input, true);
  const View<float> losses = model.arena.zeros<float>(input.batch());
  head.add_forward(model.decode);
  model.decode.add("pairs/forward",
                   NtXent{head.output().value, static_cast<float>(training.losses.pair_temperature),
                          static_cast<float>(training.losses.pair_weight), model.state, losses,
                          head.output().gradient});
  head.add_backward(model.backward);
  model.backward.add("pairs/input_gradient",
                     Pointwise{quantised.gradient, quantised.gradient, {.add = input.gradient}});
  return losses;
}

}  // namespace

Autoencoder::Autoencoder(Backend& backend, const NetworkConfig& network,
                         const TrainConfig& training, const Weights& weights, Dtype type,
                         double variance)
    : arena(backend),
      parameters(arena, weights, type),
      copies(network.copies()),
      images(arena.zeros<float>(copies * training.schedule.batch * network.stamp.count())),
      image_errors(arena.zeros<float>(copies * training.schedule.batch)),
      history(arena.zeros<StepRecord>(training.schedule.steps)),
      encode(backend),
      decode(backend),
      backward(backend),
      update(backend),
      score(backend) {
  // A pixel's gradient is near 1e-5, where fp16 has few bits left.
  const bool scale_loss = type == Dtype::kF16;
  state = arena.copy_of<TrainState>({{.loss_scale = scale_loss ? 256.F : 1.F}});

  const Network encoder =
      EncodingNetworks(arena, encode, network, parameters, images, random_views(training, state))
          .encoder;
  std::optional<Quantiser> quantiser;
  if (network.quantised()) {
    codes = quantiser.emplace(arena, parameters, encoder.output()).codes();
  }
  const Network decoder(arena, network.model->decoder(network), parameters,
                        quantiser ? quantiser->output() : encoder.output(), true);
  latents = encoder.output().value;
  reconstruction = decoder.output().value;
  EndStep end;

  if (quantiser) {
    quantiser->add_forward(decode);
  }
  decoder.add_forward(decode);
  const bool logits = network.model->draws_logits;
  const double divisor = (logits ? 1 : variance) * static_cast<double>(images.size);
  const View<float> entropies = logits ? arena.zeros<float>(image_errors.size) : View<float>();
  decode.add("loss/forward",
             PixelLoss{reconstruction, images,
                       static_cast<float>(training.losses.reconstruction_weight / divisor), state,
                       image_errors, decoder.output().gradient, entropies});

  decoder.add_backward(backward);
  if (quantiser) {
    if (network.model->head != nullptr) {
      end.pair_losses = add_pair_loss(*this, network, training, quantiser->output());
    }
    View<float> ema_counts;
    if (training.losses.ema) {
      ema_counts = running.emplace_back(arena.zeros<float>(network.codebook));
    }
    quantiser->add_backward(backward, training.losses, state, ema_counts);
    quantiser->report_to(end);
    silhouette = quantiser->silhouette();
    if (training.losses.lambda > 0) {
      end.silhouette = silhouette;
    } else {
      score.add("silhouette/forward", quantiser->scoring());
    }
  }
  encoder.add_backward(backward);
  backward.join("sums/weight_gradient");

  const Adam adam = scheduled_adam(parameters, training.schedule, state);
  update.add("adam/update", adam);
  running.insert(running.end(), {adam.mean, adam.variance});
  end.entropies = entropies;
  end.image_errors = image_errors;
  end.pixels = images.size;
  end.scale_loss = scale_loss;
  end.history = history;
  end.state = state;
  update.add("loss/record", end);
}

double loss_of(const StepRecord& record, Index step, const TrainConfig& config, double variance) {
  if (record.codes_used == 0) {  // With no quantiser.
    return record.cross_entropy;
  }
  const double latent_weight = config.losses.commitment + (config.losses.ema ? 0 : 1);
  const double penalty = config.losses.lambda > 0 && step >= config.losses.silhouette_start
                             ? config.losses.lambda * (1 - record.silhouette)
                             : 0;
  return config.losses.reconstruction_weight * record.error / variance +
         config.losses.pair_weight * record.pair_loss + latent_weight * record.latent_error +
         penalty;
}

}  // namespace vqmorph
