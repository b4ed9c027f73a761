// Passes alternate with sweeps. A pass lists near neighbours and sets a horizon beyond them. A
// sweep merges listed pairs up to the lowest horizon. Then the clusters with the lowest horizons
// get another pass. Once the clusters are few, a matrix of them takes no more memory than the lists
// did, and finishes the tree.
#include "cluster/sparse/link.hpp"

#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "base/memory.hpp"
#include "cluster/sparse/finish.hpp"
#include "cluster/sparse/scan.hpp"
#include "cluster/sparse/sweep.hpp"

namespace vqmorph::sparse {
namespace {

/// A pass costs n^2 and a sweep n x neighbours, so longer lists pay only as n grows.
Index neighbours_for(Index galaxies) {
  return std::clamp<Index>(std::lround(std::sqrt(galaxies) / 14), 8, 48);
}

/// Identical codes are at height 0, and any number of them would fill each other's lists.
void merge_identical(Forest& forest) {
  std::vector<Name> names(forest.galaxies());
  std::iota(names.begin(), names.end(), 0);
  const auto code = [&](Name name) { return forest.members(name, 0, 1); };
  std::ranges::stable_sort(names, [&](Name a, Name b) {
    return std::ranges::lexicographical_compare(code(a), code(b));
  });
  Name first = names.front();
  for (const Name name : std::span(names).subspan(1)) {
    if (std::ranges::equal(code(first), code(name))) {
      forest.merge(first, name, 0);
    } else {
      first = name;
    }
  }
}

}  // namespace

void require_room(Index galaxies) {
  if (galaxies > kMaxGalaxies) {
    fail(
        "{} galaxies are over the limit of {} for a tree; cluster a sample, and put the rest in "
        "its classes with assign",
        galaxies, kMaxGalaxies);
  }
  const Index bytes_each = 600 + 2 * neighbours_for(galaxies) * Index{sizeof(Neighbour)};
  require_memory(static_cast<double>(galaxies * bytes_each),
                 fmt::format("a tree of {} galaxies (assign can extend a sample's)", galaxies));
}

std::vector<Join> link(Backend& backend, const CodeMatrix& codes, bool ward,
                       const LinkObserver& observe, Index neighbours) {
  Forest forest(codes, ward);
  merge_identical(forest);
  const Index each = neighbours > 0 ? neighbours : neighbours_for(forest.galaxies());
  const auto few = static_cast<Index>(1.8 * std::sqrt(each * forest.galaxies()));
  Index pass = 1;
  const auto report = [&](Index done, Index pairs) {
    observe({pass, forest.clusters(), done, pairs});
  };
  std::vector<Neighbours> lists(forest.galaxies());
  for (double height = 0; forest.clusters() > few; ++pass) {
    // Horizons a little further on would soon stop the sweep too.
    constexpr double kLookAhead = 1.2;
    scan(backend, forest, lists, kLookAhead * height, each, report);
    height = sweep(forest, lists, few);
  }
  lists = std::vector<Neighbours>();
#ifdef __GLIBC__
  malloc_trim(0);  // Or the lists' memory would stay with the process, beside the matrix.
#endif
  finish(backend, forest, report);
  return forest.joins();
}

}  // namespace vqmorph::sparse
