#pragma once

#include <cmath>

#include "kernels/cpu/pairs/layout.hpp"

namespace vqmorph::cpu {

/// A first, generous test of the reach, for a column cluster in each lane of a vector of floats. It
/// is as within_reach, with the greater of the two reaches.
template <class Isa>
class LaneReaches {
 public:
  using Floats = Isa::Floats;
  static constexpr int kLanes = sizeof(Floats) / sizeof(float);

  LaneReaches() {
    for (int lane = 0; lane < kLanes; ++lane) {
      sizes_[lane] = NAN;  // No comparison with an empty lane's is true.
    }
  }

  void set(int lane, const ClosePairs& op, Index cluster) {
    sizes_[lane] = kMargin * static_cast<float>(cluster_size(op, cluster));
    owns_[lane] = sizes_[lane] * op.spreads.data[cluster] / 2;
    reaches_[lane] = op.reaches.data[cluster];
  }

  /// A bit for each lane that may be within reach, if its sum with the row is at least this.
  [[nodiscard]] unsigned near(const PairRow& row, const Floats& sums, bool ward) const {
    const float size = row.count;
    const Floats reach = reaches_ > row.reach ? reaches_ : row.reach;
    return Isa::at_most(
        sums, ward ? sizes_ * row.own + size * owns_ + (sizes_ + size) * (kMargin / 2) * reach
                   : size * sizes_ * reach);
  }

  /// The same from sums of distances that are not squared. For Ward this is Jensen's inequality:
  /// the mean of the squares is at least the square of the mean.
  [[nodiscard]] unsigned near_by_mean(const PairRow& row, const Floats& sums, bool ward) const {
    return near(row, ward ? sums * sums / (sizes_ * row.count) : sums, ward);
  }

 private:
  static constexpr float kMargin = 1 + 1e-5F;

  Floats sizes_{};
  Floats owns_{};
  Floats reaches_{};
};

}  // namespace vqmorph::cpu
