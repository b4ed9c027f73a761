#include "vq/quantiser.hpp"

#include "vq/architecture.hpp"

namespace vqmorph {

Quantiser::Quantiser(Arena& arena, const Parameters& parameters, const FeatureMap& latents)
    : arena_(&arena),
      codebook_(parameters.master(kCodebook)),
      codebook_gradient_(parameters.gradient(kCodebook)),
      latents_(latents),
      output_(make_map(arena, latents.shape, latents.batch(), latents.value.type,
                       static_cast<bool>(latents.gradient))),
      codes_(arena.zeros<Code>(latents.value.size / latents.shape.channels)),
      errors_(arena.zeros<float>(codes_.size)),
      counts_(arena.zeros<std::int32_t>(codebook_.size / latents.shape.channels)),
      silhouette_(arena.zeros<float>(1)) {}

Silhouette Quantiser::scoring() const {
  const Index batch = latents_.batch();
  return {codes_, batch, silhouette_, arena_->zeros<float>(batch * batch)};
}

void Quantiser::add_forward(Program& program) const {
  program.add("quantiser/forward", Quantise{latents_.value, codebook_, latents_.shape.channels,
                                            codes_, output_.value, errors_});
}

void Quantiser::add_backward(Program& program, const Losses& losses, View<TrainState> state,
                             View<float> ema_counts) const {
  const Index dim = latents_.shape.channels;
  program.add(
      "quantiser/input_gradient",
      StraightThrough{latents_.value, codebook_, dim, codes_, static_cast<float>(losses.commitment),
                      state, output_.gradient, latents_.gradient});
  if (losses.lambda > 0 && !losses.silhouette_gradient) {
    program.defer("silhouette/forward", scoring());
  } else if (losses.lambda > 0) {
    const Silhouette scored = scoring();
    program.add("silhouette/forward", scored);
    program.add("silhouette/input_gradient",
                SilhouetteGradient{
                    latents_.value, codebook_, dim, codes_, scored.batch, scored.slope,
                    static_cast<float>(losses.lambda), static_cast<float>(losses.temperature),
                    static_cast<std::int32_t>(losses.silhouette_start), state, latents_.gradient});
  }
  // Last, because with EMA it moves the vectors that the gradients above refer to.
  program.defer(
      "quantiser/weight_gradient",
      LearnCodebook{latents_.value, codebook_, dim, codes_, state, codebook_gradient_, counts_,
                    ema_counts, static_cast<float>(losses.ema_decay), losses.revive});
}

void Quantiser::report_to(EndStep& end) const {
  end.latent_errors = errors_;
  end.dim = latents_.shape.channels;
  end.counts = counts_;
}

}  // namespace vqmorph
