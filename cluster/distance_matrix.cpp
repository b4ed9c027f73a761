#include "cluster/distance_matrix.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/memory.hpp"
#include "kernels/packed_codes.hpp"

namespace vqmorph {

void require_room_for_matrix(Index galaxies) {
  if (galaxies > kMaxMatrixGalaxies) {
    fail(
        "{} galaxies are over the limit of {} for single and complete linkage; use `method` ward, "
        "or cluster a sample and put the rest in its classes with assign",
        galaxies, kMaxMatrixGalaxies);
  }
  require_memory(static_cast<double>(galaxies * galaxies) / 2,
                 fmt::format("the distances between {} galaxies", galaxies));
}

Triangle<std::uint8_t> distance_matrix(Backend& backend, const CodeMatrix& codes) {
  const Index n = codes.rows();
  Triangle<std::uint8_t> matrix(n);
  const PackedCodes packed(backend, codes);
  const Index band = std::min<Index>(n, 512);
  Arena arena(backend);
  const View<std::uint8_t> buffer = arena.zeros<std::uint8_t>(band * packed.stride());
  for (Index first = 0; first < n; first += band) {
    const Index rows = std::min(band, n - first);
    const Hamming tile = packed.tile(first, rows, first + rows, buffer);
    backend.run(tile);
    const std::vector<std::uint8_t> counts = backend.download(tile.distances);
    for (Index i = std::max<Index>(first, 1); i < first + rows; ++i) {
      std::copy_n(&counts[(i - first) * tile.columns], i, &matrix(i, 0));
    }
  }
  return matrix;
}

}  // namespace vqmorph
