#include "cluster/accuracy.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>

#include "cluster/dominance.hpp"

namespace vqmorph {
namespace {

constexpr std::size_t kFolds = 5;

struct Counts {
  Index early = 0;
  Index late = 0;

  void add(bool is_late) { ++(is_late ? late : early); }
};

/// Adds up the right answers.
struct Marks {
  Index by_majority = 0;
  Counts by_dominance;

  void add(Counts named_on, Counts scored, Counts all) {
    by_majority += named_on.late >= named_on.early ? scored.late : scored.early;
    if (named_on.late * all.early >= named_on.early * all.late) {
      by_dominance.late += scored.late;
    } else {
      by_dominance.early += scored.early;
    }
  }

  [[nodiscard]] Agreement agreement(Counts all) const {
    return {ratio(by_majority, all.early + all.late),
            (ratio(by_dominance.early, all.early) + ratio(by_dominance.late, all.late)) / 2};
  }

  static double ratio(Index part, Index whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  }
};

}  // namespace

std::optional<EarlyLateScore> score_early_late(std::span<const Index> cluster, Index count,
                                               const std::vector<std::string>& ids,
                                               const Labels& labels) {
  Counts all;
  std::vector<Counts> whole(count);
  std::vector<std::array<Counts, kFolds>> folds(count);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (const auto late = is_late(labels[i].value_or(Label()))) {
      // By id, so that the score does not depend on the order of the rows.
      const uLong hash = crc32_z(0, reinterpret_cast<const Bytef*>(ids[i].data()), ids[i].size());
      folds[cluster[i] - 1].at(hash % kFolds).add(*late);
      whole[cluster[i] - 1].add(*late);
      all.add(*late);
    }
  }
  if (all.early == 0 || all.late == 0) {
    return std::nullopt;
  }
  Marks in_sample;
  Marks held_out;
  for (Index c = 0; c < count; ++c) {
    in_sample.add(whole[c], whole[c], all);
    for (const Counts& fold : folds[c]) {
      held_out.add({whole[c].early - fold.early, whole[c].late - fold.late}, fold, all);
    }
  }
  return EarlyLateScore{all.early, all.late,
                        Marks::ratio(std::max(all.early, all.late), all.early + all.late),
                        in_sample.agreement(all), held_out.agreement(all)};
}

}  // namespace vqmorph
