#include <tuple>

#include "kernels/cpu/backend.hpp"
#include "kernels/cpu/hamming.hpp"
#include "kernels/packed_codes.hpp"
#include "tests/conformance/fixture.hpp"

namespace vqmorph::test {
namespace {

/// Calls run(packed, first row, rows, columns) for codes of many shapes, and checks its tile.
void check_tiles(Backend& backend, Random& random, auto run) {
  using Sizes = std::tuple<Index, Index, Index>;
  for (const auto& [n, positions, alphabet] :
       {Sizes{1100, 64, 16}, Sizes{2, 1, 2}, Sizes{70, 65, 1}, Sizes{90, 100, 5},
        Sizes{65, 255, 65536}}) {
    const CodeMatrix codes = random_codes(n, positions, alphabet, random);
    const PackedCodes packed(backend, codes);
    const Index first = n / 2;
    const Index rows = std::min<Index>(n - first, 43);
    const Hamming tile = run(packed, first, rows, n);
    const std::vector<std::uint8_t> found = backend.download(tile.distances);
    for (Index i = 0; i < rows; ++i) {
      for (Index j = 0; j < n; ++j) {
        ASSERT_EQ(found[i * tile.columns + j], mismatches(codes, first + i, j))
            << positions << " positions, pair " << first + i << ", " << j;
      }
    }
  }
}

TEST_P(Conformance, HammingCountsMismatchesExactly) {
  check_tiles(backend(), random(),
              [&](const PackedCodes& packed, Index first, Index rows, Index n) {
                const Hamming tile =
                    packed.tile(first, rows, n, output<std::uint8_t>(rows * packed.stride()));
                backend().run(tile);
                return tile;
              });
}

TEST(CpuHamming, EveryKernelThatThisProcessorRunsIsExact) {
  const std::unique_ptr<Backend> backend = make_cpu_backend();
  Arena arena(*backend);
  Random random(5);
  for (const cpu::HammingKernel& kernel : cpu::hamming_kernels()) {
    SCOPED_TRACE(kernel.name);
    check_tiles(*backend, random, [&](const PackedCodes& packed, Index first, Index rows, Index n) {
      const Hamming tile =
          packed.tile(first, rows, n, arena.zeros<std::uint8_t>(rows * packed.stride()));
      cpu::plan(tile, kernel.row)();
      return tile;
    });
  }
}

}  // namespace
}  // namespace vqmorph::test
