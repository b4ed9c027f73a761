#pragma once

#include <memory>

#include "base/code_matrix.hpp"
#include "kernels/backend.hpp"

namespace vqmorph {

/// The lower triangle of the galaxies' mismatch counts, which a linkage then updates in place.
class DistanceMatrix {
 public:
  /// 13.4 GiB.
  static constexpr Index kMaxGalaxies = 60000;

  /// Throws, before allocating, if there are too many galaxies for the limit or for this machine.
  static void require_room(Index galaxies);

  DistanceMatrix(Backend& backend, const CodeMatrix& codes, bool squared);

  /// For i != j.
  double& operator()(Index i, Index j) {
    return i > j ? values_[i * (i - 1) / 2 + j] : values_[j * (j - 1) / 2 + i];
  }

 private:
  std::unique_ptr<double[]> values_;
};

/// Throws unless the back end counts the mismatches among the first few galaxies as plain loops do.
void check_distances(Backend& backend, const CodeMatrix& codes);

}  // namespace vqmorph
