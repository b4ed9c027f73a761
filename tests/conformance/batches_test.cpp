#include <numeric>

#include "kernels/shared_math.hpp"
#include "tests/conformance/fixture.hpp"

namespace vqmorph::test {
namespace {

TEST_P(Conformance, ShuffleGivesEachEpochItsOwnPermutation) {
  constexpr Index kRows = 211;
  std::vector<std::int32_t> rows(kRows);
  std::iota(rows.rbegin(), rows.rend(), 1000);
  const Shuffle op{input(rows), 7, output<std::int32_t>(3 * kRows)};
  backend().run(op);
  const std::vector<std::int32_t> order = read(op.order);

  std::vector<Index> slots(3 * kRows);
  std::iota(slots.begin(), slots.end(), 0);
  std::ranges::stable_sort(slots, {}, [](Index slot) { return shuffle_key(7, slot, kRows); });
  for (Index i = 0; i < 3 * kRows; ++i) {
    ASSERT_EQ(order[i], rows[slots[i] % kRows]);
  }
  const auto epoch = [&](Index i) { return std::span(order).subspan(i * kRows, kRows); };
  for (Index i = 0; i < 3; ++i) {
    EXPECT_TRUE(std::ranges::is_permutation(epoch(i), rows));
    EXPECT_FALSE(std::ranges::equal(epoch(i), epoch((i + 1) % 3)));
  }
}

TEST_P(Conformance, GatherTakesTheBatchOfTheCurrentStep) {
  constexpr Index kPixels = 300;
  const Numbers images = draw(5 * kPixels);
  const Gather op{floats(images), kPixels, input<std::int32_t>({0, 1, 2, 4, 0, 3}),
                  state({.step = 1}), output<float>(3 * kPixels)};
  backend().run(op);
  Numbers expected;
  for (const Index row : {4, 0, 3}) {
    expected.insert(expected.end(), &images[row * kPixels], &images[row * kPixels] + kPixels);
  }
  EXPECT_TRUE(close(read(op.batch), expected, 0));
}

TEST_P(Conformance, GatherRepeatsEachImageForItsCopies) {
  const Gather op{floats({10, 11, 12}), 1, input<std::int32_t>({0, 1, 2, 0}), state({.step = 1}),
                  output<float>(4),     2};
  backend().run(op);
  EXPECT_EQ(read(op.batch), (std::vector<float>{12, 12, 10, 10}));
}

}  // namespace
}  // namespace vqmorph::test
