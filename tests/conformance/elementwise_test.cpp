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
  PixelLoss op{PixelLoss::Kind::kSquared,
               tensor(guess),
               floats(target),
               0.25F,
               state({.loss_scale = 8}),
               output<float>(kImages),
               output<float>(kImages),
               tensor(kImages * kPixels)};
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
  EXPECT_TRUE(close(read(op.losses), errors, kSummed));

  op.kind = PixelLoss::Kind::kAbsolute;
  backend().run(op);
  Numbers sums(kImages);
  const auto absolute = [&] {
    std::ranges::fill(sums, 0);
    for (Index i = 0; i < kImages * kPixels; ++i) {
      sums[i / kPixels] += std::abs(guess[i] - target[i]);
    }
    return 8 * 0.25 * (sums[0] + sums[1] + sums[2]);
  };
  EXPECT_TRUE(close(read(op.gradient), finite_gradient(guess, absolute), rounding()));
  EXPECT_TRUE(close(read(op.losses), sums, kSummed));
  EXPECT_TRUE(close(read(op.errors), errors, kSummed));
}

TEST_P(Conformance, CrossEntropyAndItsGradientMatchFiniteDifferences) {
  constexpr Index kPixels = 301;
  Numbers logits = draw(kPixels);
  Numbers target = draw(kPixels);
  std::ranges::for_each(target, [](double& value) { value = std::abs(value); });
  logits[0] = 256;  // Its exponential overflows a float.
  logits[1] = -256;
  const PixelLoss op{
      PixelLoss::Kind::kCrossEntropy, tensor(logits),   floats(target),   0.25F,
      state({.loss_scale = 8}),       output<float>(1), output<float>(1), tensor(kPixels)};
  backend().run(op);
  const auto entropy = [&] { return reference::cross_entropy(logits, target); };
  Numbers guess;
  for (const double logit : logits) {
    guess.push_back(1 / (1 + std::exp(-logit)));
  }
  EXPECT_TRUE(close(read(op.errors), {kPixels * reference::mean_squared_difference(guess, target)},
                    kSummed));
  EXPECT_TRUE(close(read(op.losses), {entropy()}, kSummed));
  EXPECT_TRUE(close(read(op.gradient),
                    finite_gradient(logits, [&] { return 8 * 0.25 * entropy(); }), rounding()));
}

TEST_P(Conformance, PoolingAndUpsamplingMatchFiniteDifferences) {
  constexpr Index kSize = 6;
  constexpr Index kChannels = 7;
  constexpr Index kFine = 3 * kSize * kSize * kChannels;
  Numbers fine = draw(kFine);
  Numbers coarse = draw(kFine / 4);
  const Pool largest{kSize, kChannels, false, tensor(fine), tensor(kFine / 4)};
  const Pool sum{kSize, kChannels, true, largest.fine, tensor(kFine / 4)};
  const Upsample copy{kSize, kChannels, tensor(coarse), tensor(kFine)};
  const Upsample to_winners{kSize, kChannels, copy.coarse, tensor(kFine), largest.fine};
  for (const OperationSpec& op : std::vector<OperationSpec>{largest, sum, copy, to_winners}) {
    backend().run(op);
  }
  const auto pooled = [&] { return reference::max_pool(fine, kSize, kChannels); };
  const auto upsampled = [&] { return reference::upsample(coarse, kSize / 2, kChannels); };
  EXPECT_TRUE(close(read(largest.coarse), pooled(), 0));
  EXPECT_TRUE(close(read(copy.fine), upsampled(), 0));
  EXPECT_TRUE(close(read(sum.coarse),
                    finite_gradient(coarse, [&] { return reference::dot(upsampled(), fine); }),
                    rounding()));
  const Pool mean{kSize, kChannels, true, copy.fine, tensor(kFine / 4), 0.25F};
  const Upsample doubled{kSize, kChannels, copy.coarse, tensor(kFine), {}, 2};
  backend().run(mean);
  backend().run(doubled);
  EXPECT_TRUE(close(read(mean.coarse), coarse, 0));
  EXPECT_TRUE(
      close(read(doubled.fine), reference::epilogue(upsampled(), {}, {}, upsampled(), false), 0));
  for (Index i = 0; i < kFine; ++i) {
    fine[i] -= 1e-6 * static_cast<double>(i);  // So that the first of equal pixels wins.
  }
  EXPECT_TRUE(close(read(to_winners.fine),
                    finite_gradient(fine, [&] { return reference::dot(pooled(), coarse); }),
                    kSummed));
}

}  // namespace
}  // namespace vqmorph::test
