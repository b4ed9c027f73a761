#pragma once

#include <omp.h>

#include <algorithm>

#include "base/waiting.hpp"
#include "kernels/cpu/winograd/tiling.hpp"

namespace vqmorph::cpu::winograd {

/// Enough that the weights are read seldom, and few enough for the cache.
inline constexpr Index kTilesAtOnce = 64;

/// Threads that work on the same images pass all the points between their caches. Where cores share
/// no cache, as on two chiplets of one processor, that takes half as long again as the arithmetic.
/// So while the images are enough to repay a copy of the weights' points, each thread is a team of
/// its own. Otherwise all threads are one team.
class Teams {
 public:
  /// `narrow` weights are half as costly to read again, so half as many tiles go at once.
  Teams(const Tiling& tiling, Index batch, bool narrow = false)
      : batch_(batch),
        work_(batch * tiling.tiles_an_image() * tiling.points() * tiling.depth() *
              tiling.filters() / 16) {
    const Index threads = omp_get_max_threads();
    count_ = batch / threads * tiling.tiles_an_image() >= kTilesAtOnce ? threads : 1;
    const Index tiles = std::max(kTilesAtOnce / (narrow ? 2 : 1), 16 * threads / count_);
    at_once_ = std::min(ceil_div(batch, count_), ceil_div(tiles, tiling.tiles_an_image()));
  }

  [[nodiscard]] Index count() const { return count_; }
  /// The images that pass through the points together.
  [[nodiscard]] Index at_once() const { return at_once_; }

  /// Calls work(team, its images, its threads), which opens a parallel region of that many.
  void run(const auto& work) const {
    if (count_ == 1) {
      work(0, Images{0, batch_}, worth_threads(work_) ? omp_get_max_threads() : 1);
      return;
    }
#pragma omp parallel for if (worth_threads(work_))
    for (Index team = 0; team < count_; ++team) {
      const Index first = team * batch_ / count_;
      work(team, Images{first, (team + 1) * batch_ / count_ - first}, 1);
    }
  }

  void for_each_part(Images images, const auto& visit) const {
    for (Index done = 0; done < images.count; done += at_once_) {
      visit(Images{images.first + done, std::min(at_once_, images.count - done)});
    }
  }

 private:
  Index batch_;
  Index work_;  ///< In products of vectors.
  Index count_;
  Index at_once_;
};

}  // namespace vqmorph::cpu::winograd
