#include "cluster/sparse/scan.hpp"

#include <omp.h>

#include <algorithm>

namespace vqmorph::sparse {
namespace {

class Scan {
 public:
  Scan(const Forest& forest, std::vector<Neighbours>& neighbours, double height, Index each)
      : forest_(&forest),
        neighbours_(&neighbours),
        each_(each),
        names_(forest.names()),
        renewed_(forest.galaxies()) {
    for (const Name name : names_) {
      renewed_[name] = neighbours[name].horizon.height <= height;
      if (renewed_[name]) {
        neighbours[name] = {{}, kLastRank};
      } else {
        ++first_renewed_;
      }
    }
    // A back end is fastest where the clusters of one galaxy are together.
    std::ranges::stable_sort(names_, {}, [&](Name name) {
      return std::pair<bool, bool>(renewed_[name], forest.size(name) > 1);
    });
    for (const Name name : names_) {
      reaches_.push_back(static_cast<float>(neighbours[name].horizon.height));
    }
  }

  void run(Backend& backend, const PassObserver& observe) {
    PairFinder(backend, *forest_, names_, first_renewed_)
        .run(reaches_, each_, [&](std::span<const ClosePair> pairs) { take(pairs); }, observe);
#pragma omp parallel for schedule(dynamic, 64)
    for (Index cluster = first_renewed_; cluster < std::ssize(names_); ++cluster) {
      trim(cluster);
    }
  }

 private:
  /// Each thread looks after its own clusters' lists. The order of the pairs leaves no trace.
  void take(std::span<const ClosePair> pairs) {
#pragma omp parallel if (pairs.size() > 256)
    {
      const auto threads = static_cast<unsigned>(omp_get_num_threads());
      const auto thread = static_cast<unsigned>(omp_get_thread_num());
      const auto own = [&](unsigned cluster) {
        return cluster >= first_renewed_ && cluster / 16 % threads == thread;
      };
      for (const auto& [row, column, sum] : pairs) {
        if (own(row)) {
          offer(row, names_[column], sum);
        }
        if (own(column)) {
          offer(column, names_[row], sum);
        }
      }
    }
  }

  [[nodiscard]] Index wanted(Name name) const { return each_ * forest_->size(name); }

  /// Between two renewed clusters, whichever has the higher horizon lists all that is needed.
  [[nodiscard]] bool needed(Name name, const Neighbour& other) const {
    return Rank::of(other.height, name, other.name) <= (*neighbours_)[name].horizon ||
           (!renewed_[other.name] && must_be_listed(*forest_, *neighbours_, name, other));
  }

  void offer(Index cluster, Name other, std::int64_t sum) {
    const Name name = names_[cluster];
    const Neighbour neighbour{forest_->height(name, other, sum), sum, other, forest_->size(other)};
    if (!needed(name, neighbour)) {
      return;
    }
    std::vector<Neighbour>& list = (*neighbours_)[name].list;
    if (list.size() == list.capacity()) {
      trim(cluster);
      const Index kept = std::max(wanted(name), std::ssize(list));
      list.reserve(std::min(kept + kept / 2 + 1, std::ssize(names_)));
    }
    list.push_back(neighbour);
  }

  void trim(Index cluster) {
    const Name name = names_[cluster];
    auto& [list, horizon] = (*neighbours_)[name];
    if (std::ssize(list) >= wanted(name)) {
      const auto last = list.begin() + wanted(name) - 1;
      std::nth_element(list.begin(), last, list.end());
      horizon = Rank::of(last->height, name, last->name);
      reaches_[cluster] = static_cast<float>(horizon.height);
      list.erase(std::remove_if(last + 1, list.end(),
                                [&](const Neighbour& other) { return !needed(name, other); }),
                 list.end());
    }
  }

  const Forest* forest_;
  std::vector<Neighbours>* neighbours_;
  Index each_;
  std::vector<Name> names_;  ///< Of the clusters as the back end numbers them, the renewed last.
  std::vector<bool> renewed_;
  Index first_renewed_ = 0;
  std::vector<float> reaches_;
};

}  // namespace

void scan(Backend& backend, const Forest& forest, std::vector<Neighbours>& neighbours,
          double height, Index each, const PassObserver& observe) {
  Scan(forest, neighbours, height, each).run(backend, observe);
}

}  // namespace vqmorph::sparse
