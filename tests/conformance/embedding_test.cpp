// The operations from feature maps to the contrastive loss.
#include <numeric>

#include "tests/conformance/fixture.hpp"
#include "tests/conformance/reference.hpp"

namespace vqmorph::test {
namespace {

TEST_P(Conformance, RingPoolWeighsEachImagesPixelsAndAppliesTheGate) {
  constexpr Index kImages = 3;
  constexpr Index kSources = 7;
  constexpr Index kTargets = 5;
  constexpr Index kChannels = 19;
  Numbers weights = draw(kTargets * kSources);
  weights[3] = 0;
  const Numbers values = draw(kImages * kSources * kChannels);
  const Numbers gate = draw(kImages * kTargets * kChannels);
  Numbers expected(gate.size());
  for (Index i = 0; i < std::ssize(expected); ++i) {
    for (Index source = 0; source < kSources; ++source) {
      expected[i] +=
          weights[i / kChannels % kTargets * kSources + source] *
          values[(i / kChannels / kTargets * kSources + source) * kChannels + i % kChannels];
    }
  }
  RingPool op{floats(weights), kTargets, kChannels, tensor(values), tensor(std::ssize(gate))};
  backend().run(op);
  EXPECT_TRUE(close(read(op.output), expected, rounding()));
  op.gate = tensor(gate);
  backend().run(op);
  std::ranges::transform(expected, gate, expected.begin(),
                         [](double value, double open) { return open > 0 ? value : 0; });
  EXPECT_TRUE(close(read(op.output), expected, rounding()));
}

TEST_P(Conformance, CentreSubtractsTheMeanRow) {
  for (const auto& [rows, length] : {std::pair<Index, Index>{3, 21}, {300, 2}}) {
    const Numbers values = draw(rows * length);
    const Centre op{length, tensor(values), tensor(rows * length)};
    backend().run(op);
    EXPECT_TRUE(close(read(op.output), reference::centre(values, length), rounding()));
  }
}

TEST_P(Conformance, NormaliseAndItsGradientMatchFiniteDifferences) {
  for (const Index length : {5, 300}) {
    Numbers values = draw(3 * length);
    const Numbers above = draw(3 * length);
    Normalise op{length, tensor(values), tensor(3 * length)};
    backend().run(op);
    EXPECT_TRUE(close(read(op.output), reference::normalise(values, length), rounding()));
    op.gradient = tensor(above);
    backend().run(op);
    EXPECT_TRUE(close(
        read(op.output),
        finite_gradient(
            values, [&] { return reference::dot(reference::normalise(values, length), above); }),
        rounding()));
  }
  const Normalise blank{4, tensor(Numbers(4)), tensor(4)};
  backend().run(blank);
  EXPECT_EQ(read(blank.output), std::vector<float>(4));
}

TEST_P(Conformance, NtXentMatchesItsDefinitionAndFiniteDifferences) {
  // The last temperature would overflow a softmax that did not subtract its largest logit.
  for (const auto& [rows, dim, temperature] :
       {std::tuple<Index, Index, float>{6, 7, 0.2F}, {4, 260, 0.1F}, {6, 3, 0.002F}}) {
    Numbers points = draw(rows * dim);
    const NtXent op{tensor(points),           temperature,         0.5F,
                    state({.loss_scale = 8}), output<float>(rows), tensor(rows * dim)};
    backend().run(op);
    const auto losses = [&points, count = rows, heat = temperature] {
      return reference::pair_losses(points, count, heat);
    };
    // A loss is a difference of logits as large as 1 / temperature. However small it is, it has
    // their rounding.
    const double logit_rounding = 4 * std::numeric_limits<float>::epsilon() / temperature;
    EXPECT_TRUE(
        close(read(op.losses), losses(), kSummed + logit_rounding / std::ranges::max(losses())));
    EXPECT_TRUE(close(read(op.gradient),
                      finite_gradient(points,
                                      [&] {
                                        const Numbers each = losses();
                                        return 4 * std::reduce(each.begin(), each.end()) /
                                               static_cast<double>(each.size());
                                      }),
                      rounding() + kSummed));
  }
}

TEST_P(Conformance, NtXentTakesMoreRowsThanABlockHasThreads) {
  constexpr Index kRows = 258;
  Numbers points = draw(kRows * 2);
  const NtXent op{tensor(points), 0.5F, 1, state({}), output<float>(kRows), tensor(kRows * 2)};
  backend().run(op);
  EXPECT_TRUE(close(read(op.losses), reference::pair_losses(points, kRows, 0.5), kSummed));
  const double slope = derivative(points, 2 * kRows - 1, [&] {
    const Numbers each = reference::pair_losses(points, kRows, 0.5);
    return std::reduce(each.begin(), each.end()) / kRows;
  });
  EXPECT_NEAR(read(op.gradient).back() / slope, 1, rounding() + 1e-3);
}

}  // namespace
}  // namespace vqmorph::test
