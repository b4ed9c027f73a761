#include "cluster/distance_matrix.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/memory.hpp"
#include "kernels/packed_codes.hpp"

namespace vqmorph {

void DistanceMatrix::require_room(Index galaxies) {
  if (galaxies > kMaxGalaxies) {
    fail("{} galaxies are over the limit of {} for a distance matrix; cluster a sample", galaxies,
         kMaxGalaxies);
  }
  require_memory(4. * static_cast<double>(galaxies * galaxies),
                 fmt::format("the distances between {} galaxies", galaxies));
}

DistanceMatrix::DistanceMatrix(Backend& backend, const CodeMatrix& codes, bool squared) {
  const Index n = codes.rows();
  require_room(n);
  values_ = std::make_unique_for_overwrite<double[]>(n * (n - 1) / 2);
  const PackedCodes packed(backend, codes);
  const Index band = std::min<Index>(n, 512);
  Arena arena(backend);
  const View<std::uint8_t> buffer = arena.zeros<std::uint8_t>(band * packed.stride());
  for (Index first = 0; first < n; first += band) {
    const Index rows = std::min(band, n - first);
    const Hamming tile = packed.tile(first, rows, first + rows, buffer);
    backend.run(tile);
    const std::vector<std::uint8_t> counts = backend.download(tile.distances);
#pragma omp parallel for
    for (Index i = first; i < first + rows; ++i) {
      for (Index j = 0; j < i; ++j) {
        const double count = counts[(i - first) * tile.columns + j];
        values_[i * (i - 1) / 2 + j] = squared ? count * count : count;
      }
    }
  }
}

void check_distances(Backend& backend, const CodeMatrix& codes) {
  std::vector<Index> rows(std::min<Index>(codes.rows(), 100));
  std::iota(rows.begin(), rows.end(), 0);
  DistanceMatrix found(backend, codes.select(rows), false);
  for (const Index i : rows) {
    for (Index j = 0; j < i; ++j) {
      const int expected =
          std::inner_product(codes.row(i).begin(), codes.row(i).end(), codes.row(j).begin(), 0,
                             std::plus(), std::not_equal_to());
      if (found(i, j) != expected) {
        fail(
            "the GPU ({}) disagrees with the CPU on a test batch: a Hamming distance is {} and "
            "should be {}; use --device cpu, and please report this",
            backend.description(), found(i, j), expected);
      }
    }
  }
}

}  // namespace vqmorph
