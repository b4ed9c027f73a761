#include "cluster/mean_distance.hpp"

#include <algorithm>
#include <vector>

namespace vqmorph {

double mean_distance_between(const CodeMatrix& codes, std::span<const Index> a,
                             std::span<const Index> b) {
  const Index positions = codes.positions;
  Index alphabet = 0;
  for (const Index member : a) {
    alphabet = std::max(alphabet, std::ranges::max(codes.row(member)) + Index{1});
  }
  std::vector<Index> counts(alphabet * positions);
  for (const Index member : a) {
    for (Index p = 0; p < positions; ++p) {
      ++counts[codes.row(member)[p] * positions + p];
    }
  }
  Index matches = 0;
  for (const Index member : b) {
    for (Index p = 0; p < positions; ++p) {
      const Index code = codes.row(member)[p];
      matches += code < alphabet ? counts[code * positions + p] : 0;
    }
  }
  const Index comparisons = std::ssize(a) * std::ssize(b) * positions;
  return static_cast<double>(comparisons - matches) / static_cast<double>(comparisons);
}

double mean_distance_to_copies(const CodeMatrix& codes, const CodeMatrix& copies,
                               std::span<const Index> members) {
  Index mismatches = 0;
  for (const Index member : members) {
    for (Index p = 0; p < codes.positions; ++p) {
      mismatches += codes.row(member)[p] == copies.row(member)[p] ? 0 : 1;
    }
  }
  return static_cast<double>(mismatches) /
         static_cast<double>(std::ssize(members) * codes.positions);
}

}  // namespace vqmorph
