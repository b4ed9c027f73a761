#include <algorithm>
#include <array>
#include <limits>
#include <tuple>
#include <vector>

#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/plans.hpp"
#include "kernels/shared_math.hpp"

namespace vqmorph::cpu {
namespace {

VQ_VECTORISED void count_mismatches(const Silhouette& op, Index i, int* distances) {
  const Index positions = op.codes.size / op.batch;
  for (Index j = 0; j < op.batch; ++j) {
    int sum = 0;
    for (Index p = 0; p < positions; ++p) {
      sum += static_cast<int>(op.codes.data[i * positions + p] != op.codes.data[j * positions + p]);
    }
    distances[i * op.batch + j] = sum;
  }
}

/// The total distance to the nearer medoid, then the two medoids: the least tuple wins.
using Medoids = std::tuple<int, Index, Index>;

VQ_VECTORISED Medoids best_partner(const int* distances, Index batch, Index a) {
  Medoids best{std::numeric_limits<int>::max(), a, a};
  for (Index b = a + 1; b < batch; ++b) {
    int cost = 0;
    for (Index i = 0; i < batch; ++i) {
      cost += std::min(distances[a * batch + i], distances[b * batch + i]);
    }
    best = std::min(best, Medoids{cost, a, b});
  }
  return best;
}

void score_split(const Silhouette& op, const int* distances, Index a, Index b) {
  std::array<bool, kMaxBatch> side{};
  for (Index i = 0; i < op.batch; ++i) {
    side[i] = distances[b * op.batch + i] < distances[a * op.batch + i];
  }
  *op.score.data = 0;
  for (Index i = 0; i < op.batch; ++i) {
    *op.score.data += silhouette_of(i, op.batch, distances, side.data(), op.slope.data);
  }
}

}  // namespace

Operation plan(const Silhouette& op) {
  return [op, distances = std::vector<int>(op.batch * op.batch),
          candidates = std::vector<Medoids>(op.batch)]() mutable {
#pragma omp parallel if (worth_threads(op.batch * op.codes.size))
    {
#pragma omp for
      for (Index i = 0; i < op.batch; ++i) {
        count_mismatches(op, i, distances.data());
      }
#pragma omp for schedule(static, 1)
      for (Index a = 0; a < op.batch; ++a) {
        candidates[a] = best_partner(distances.data(), op.batch, a);
      }
    }
    const auto [cost, a, b] = std::ranges::min(candidates);
    score_split(op, distances.data(), a, b);
  };
}

}  // namespace vqmorph::cpu
