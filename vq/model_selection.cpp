#include "vq/model_selection.hpp"

#include <algorithm>

namespace vqmorph {

Index ModelSelection::next_check(Index step) const {
  const Index interval = std::max<Index>(1, steps_ / 120);
  Index remaining = (steps_ - step - 1) / interval;
  while (!in_last_sixth(steps_ - remaining * interval) && remaining % 5 != 0) {
    --remaining;
  }
  return steps_ - remaining * interval;
}

bool ModelSelection::offer(const Candidate& candidate) {
  if (!in_last_sixth(candidate.step)) {
    return false;
  }
  const bool penalised = penalty_start_ && best_.step > *penalty_start_;
  if (keep_last_ || best_.step == 0 ||
      (candidate.mse < best_.mse && (!penalised || candidate.silhouette > best_.silhouette))) {
    best_ = candidate;
    return true;
  }
  return false;
}

}  // namespace vqmorph
