#include <fmt/format.h>

#include <memory>

#include "bench/random_data.hpp"
#include "bench/suites/suite.hpp"
#include "cluster/linkage.hpp"
#include "kernels/packed_codes.hpp"

namespace vqmorph::bench {

void add_clustering_benchmarks(Suite& suite) {
  const Index side = suite.on_gpu() ? 32768 : 16384;
  const auto pairs = static_cast<double>(side * side);
  suite.add(fmt::format("hamming/{}", side), {.bytes = pairs, .pairs = pairs}, [=](Arena& arena) {
    const auto packed = std::make_shared<PackedCodes>(arena.backend(), random_codes(side, 16));
    return holding(packed, arena.backend().plan(packed->tile(
                               0, side, side, arena.zeros<std::uint8_t>(side * side))));
  });

  for (const Index n : {4000, 20000}) {
    // Each pair is compared at least once, which is a byte of the Hamming matrix.
    const double triangle = static_cast<double>(n * (n - 1)) / 2;
    suite.add(
        fmt::format("ward/{}", n), {.bytes = triangle, .pairs = triangle},
        [=](Arena& arena) -> Operation {
          return [&arena, codes = random_codes(n, 16)] {
            link(arena.backend(), codes, Linkage::kWard);
          };
        },
        false);
  }
}

}  // namespace vqmorph::bench
