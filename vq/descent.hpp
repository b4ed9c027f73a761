// What a step of training has in common with a step of teaching.
#pragma once

#include <cmath>

#include "base/error.hpp"
#include "nn/parameters.hpp"
#include "vq/config.hpp"

namespace vqmorph {

inline Views random_views(const TrainConfig& config, View<TrainState> state) {
  return {.augmentation = config.losses.augmentation,
          .seed = hash_combine(config.seed, "views"),
          .state = state};
}

inline Adam scheduled_adam(Parameters& parameters, const Schedule& schedule,
                           View<TrainState> state) {
  Adam adam = parameters.make_adam(static_cast<float>(schedule.learning_rate), state);
  adam.anneal_steps = schedule.cosine ? static_cast<std::int32_t>(schedule.steps) : 0;
  return adam;
}

inline void require_finite(double loss, Index step) {
  if (!std::isfinite(loss)) {
    fail("the loss became {} at step {}; try a lower `learning_rate`",
         std::isnan(loss) ? "NaN" : "infinite", step);
  }
}

}  // namespace vqmorph
