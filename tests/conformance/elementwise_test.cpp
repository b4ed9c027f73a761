#include <limits>

#include "tests/conformance/fixture.hpp"
#include "tests/conformance/reference.hpp"

namespace vqmorph::test {
namespace {

TEST_P(Conformance, PointwiseAppliesItsEpilogueInPlaceAtAnyLength) {
  for (const auto& [rows, channels] :
       {std::pair<Index, Index>{1, 1}, {1027, 1}, {333, 7}, {3, 1500}}) {
    const Numbers values = draw(rows * channels);
    const Numbers bias = draw(channels);
    const Numbers gate = draw(rows * channels);
    const Numbers add = draw(rows * channels);
    const Tensor both = tensor(values);
    backend().run(Pointwise{both, both, {tensor(bias), tensor(gate), tensor(add), true}});
    EXPECT_TRUE(close(read(both), reference::epilogue(values, bias, gate, add, true), rounding()));
  }
}

TEST_P(Conformance, PointwiseRoundsToNearestEvenAndKeepsNan) {
  double unit = type() == Dtype::kBf16 ? 0x1p-7 : 0x1p-10;
  unit = type() == Dtype::kF32 ? 0x1p-23 : unit;
  const std::vector<float> found =
      read(tensor({1 + 0.5 * unit, 1 + 1.5 * unit, 1 + 0.75 * unit, -1 - 0.25 * unit,
                   std::numeric_limits<double>::quiet_NaN()}));
  EXPECT_TRUE(close(std::span(found).first(4), {1, 1 + 2 * unit, 1 + unit, -1}, 0));
  EXPECT_TRUE(std::isnan(found[4]));
}

TEST_P(Conformance, BiasGradientSumsEachChannel) {
  for (const auto& [rows, channels] :
       {std::pair<Index, Index>{1, 3}, {9001, 1}, {700, 13}, {512, 128}, {5, 300}}) {
    const Numbers values = draw(rows * channels);
    Numbers expected(channels);
    for (Index i = 0; i < rows * channels; ++i) {
      expected[i % channels] += values[i];
    }
    const BiasGradient op{tensor(values), output<float>(channels)};
    backend().run(op);
    EXPECT_TRUE(close(read(op.gradient), expected, kSummed));
  }
}

TEST_P(Conformance, SquaredErrorAndItsGradientMatchFiniteDifferences) {
  constexpr Index kImages = 3;
  constexpr Index kPixels = 301;
  Numbers guess = draw(kImages * kPixels);
  const Numbers target = draw(kImages * kPixels);
  const SquaredError op{
      tensor(guess),          floats(target),           0.25F, state({.loss_scale = 8}),
      output<float>(kImages), tensor(kImages * kPixels)};
  backend().run(op);
  Numbers errors;
  for (Index i = 0; i < kImages; ++i) {
    errors.push_back(reference::squared_distance(guess, i, target, i, kPixels));
  }
  EXPECT_TRUE(close(read(op.errors), errors, kSummed));
  const auto loss = [&] {
    return 8 * 0.25 * reference::squared_distance(guess, 0, target, 0, kImages * kPixels);
  };
  EXPECT_TRUE(close(read(op.gradient), finite_gradient(guess, loss), rounding()));
}

}  // namespace
}  // namespace vqmorph::test
