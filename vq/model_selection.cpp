#include "vq/model_selection.hpp"

#include <algorithm>

namespace vqmorph {

Index ModelSelection::next_check(Index step) const {
  const Index interval = std::max<Index>(1, config_.schedule.steps / 120);
  Index remaining = (config_.schedule.steps - step - 1) / interval;
  while (!in_last_sixth(config_.schedule.steps - remaining * interval) && remaining % 5 != 0) {
    --remaining;
  }
  return config_.schedule.steps - remaining * interval;
}

bool ModelSelection::offer(const Candidate& candidate) {
  if (!in_last_sixth(candidate.step)) {
    return false;
  }
  // While the penalty is off, the silhouette has no say.
  const bool penalised = config_.losses.lambda > 0 && best_.step > config_.losses.silhouette_start;
  if (config_.selection.keep_last || best_.step == 0 ||
      (candidate.mse < best_.mse && (!penalised || candidate.silhouette > best_.silhouette))) {
    best_ = candidate;
    return true;
  }
  return false;
}

}  // namespace vqmorph
