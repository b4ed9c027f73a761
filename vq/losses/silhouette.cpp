// The penalty of Cheng et al. 2021: 1 less the silhouette of a batch's two clusters of codes.
#include "vq/losses/list.hpp"

namespace vqmorph {

Silhouette scoring(Tape& tape, const Quantised& quantised) {
  const Index batch = quantised.output->batch();
  return {quantised.codes, batch, tape.zeros<float>(1), tape.zeros<float>(batch * batch)};
}

Term silhouette_loss(const Loss& loss) {
  Tape& tape = loss.tape;
  const Index start = loss.options.whole("start", 0, INT32_MAX, "0");
  const bool moves_weights = loss.options.flag("gradient", "0");
  const auto temperature = static_cast<float>(loss.options.real("temperature", 1e-6, 1e6, "1"));
  const Quantised* quantised = loss.objective.quantised;
  if (quantised == nullptr) {
    fail<InvalidOption>("it scores codes, and the recipe has no quantiser");
  }
  if (moves_weights && !quantised->searched) {
    fail<InvalidOption>("its 'gradient' needs the nearest quantiser");
  }
  if (loss.weight == 0) {
    return {};
  }
  const Silhouette scored = scoring(tape, *quantised);
  loss.objective.silhouette = scored.score;
  loss.objective.penalty_start = start;
  tape.on_the_way_back([=, &tape, weight = static_cast<float>(loss.weight)] {
    if (!moves_weights) {
      tape.defer("silhouette/forward", scored);
      return;
    }
    Value& latents = *quantised->compared;
    const Tensor gradient = tape.tensor(latents.tensor.size);
    tape.backward("silhouette/forward", scored);
    tape.backward("silhouette/input_gradient", Pointwise{tape.tensor(gradient.size), gradient});
    tape.backward("silhouette/input_gradient",
                  SilhouetteGradient{latents.tensor, quantised->searched, latents.shape.channels,
                                     scored.codes, scored.batch, scored.slope, weight, temperature,
                                     static_cast<std::int32_t>(start), tape.state, gradient});
    tape.give(latents, "silhouette/input_gradient", gradient);
  });
  return {{scored.score, 1}, -1, 1, start};
}

}  // namespace vqmorph
