#include "explore/suggestions.hpp"

namespace vqmorph {
namespace {

/// From 1 for the least margin down towards 0.
std::vector<float> doubt_by_rank(std::span<const float> margins, Index count) {
  std::vector<float> sorted(margins.begin(), margins.end());
  std::ranges::sort(sorted);
  std::vector<float> doubts(count, 1);
  std::ranges::transform(margins, doubts.begin(), [&](float margin) {
    const auto lower = std::ranges::lower_bound(sorted, margin) - sorted.begin();
    return 1 - static_cast<float>(lower) / static_cast<float>(count);
  });
  return doubts;
}

}  // namespace

std::vector<Index> suggest_labelling(const Descriptors& candidates, std::span<const float> margins,
                                     const Descriptors& labelled, Index count) {
  const Index size = candidates.rows();
  const std::vector<float> doubts = doubt_by_rank(margins, size);
  std::vector<std::vector<float>> similarities(size);
  std::vector<float> covered(size, -1);  // Each one's similarity to its nearest label.
#pragma omp parallel for
  for (Index i = 0; i < size; ++i) {
    similarities[i] = candidates.along(candidates.row(i));
    if (labelled.rows() > 0) {
      covered[i] = std::ranges::max(labelled.along(candidates.row(i)));
    }
  }
  const auto gain_of = [&](Index i) {
    float gain = 0;
    for (Index j = 0; j < size; ++j) {
      gain += doubts[j] * std::max(similarities[i][j] - covered[j], 0.F);
    }
    return gain;
  };
  // A gain can only fall, so an old one is a bound, and only the highest is ever renewed.
  std::vector<float> gains(size, std::numeric_limits<float>::max());
  std::vector<Index> chosen;
  while (std::ssize(chosen) < std::min(count, size)) {
    const Index best = std::ranges::max_element(gains) - gains.begin();
    if (const float gain = gain_of(best); gain < gains[best]) {
      gains[best] = gain;
      continue;
    }
    chosen.push_back(best);
    gains[best] = -1;
    std::ranges::transform(covered, similarities[best], covered.begin(), std::ranges::max);
  }
  return chosen;
}

}  // namespace vqmorph
