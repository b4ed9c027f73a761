#include <numbers>
#include <numeric>

#include "tests/conformance/fixture.hpp"
#include "tests/conformance/reference.hpp"

namespace vqmorph::test {
namespace {

TEST_P(Conformance, ActivationsAndTheirGradientsMatchTheirFormulas) {
  constexpr Index kCount = 2051;
  Numbers values = draw(kCount);
  std::ranges::for_each(values, [](double& value) { value *= 8; });
  const Numbers slope = draw(kCount);
  for (const Activate::Kind kind : {Activate::Kind::kGelu, Activate::Kind::kSilu}) {
    const auto plain = [&](double x) {
      return kind == Activate::Kind::kSilu ? x / (1 + std::exp(-x))
                                           : x / 2 *
                                                 (1 + std::tanh(std::sqrt(2 / std::numbers::pi) *
                                                                (x + 0.044715 * x * x * x)));
    };
    const Activate forward{kind, tensor(values), tensor(kCount)};
    const Activate backward{kind, forward.input, tensor(kCount), tensor(slope)};
    const Activate far{kind, tensor({-1024, 1024}), tensor(2)};
    Numbers expected;
    Numbers gradient;
    for (Index i = 0; i < kCount; ++i) {
      expected.push_back(plain(values[i]));
      gradient.push_back(slope[i] * derivative(values, i, [&] { return plain(values[i]); }));
    }
    for (const Activate& op : {forward, backward, far}) {
      backend().run(op);
    }
    EXPECT_TRUE(close(read(forward.output), expected, rounding()));
    EXPECT_TRUE(close(read(backward.output), gradient, rounding()));
    EXPECT_TRUE(close(read(far.output), {0, 1024}, 1e-9));
  }
}

TEST_P(Conformance, ConcatenationJoinsChannelsAndSplitsThemAgain) {
  constexpr Index kPixels = 101;
  const Numbers first = draw(3 * kPixels);
  const Numbers second = draw(5 * kPixels);
  const Concatenate join{3, 5, tensor(first), tensor(second), tensor(8 * kPixels)};
  const Concatenate left{3, 5, tensor(3 * kPixels), {}, join.both, true};
  const Concatenate right{3, 5, {}, tensor(5 * kPixels), join.both, true};
  for (const Concatenate& op : {join, left, right}) {
    backend().run(op);
  }
  Numbers both;
  for (Index i = 0; i < 8 * kPixels; ++i) {
    both.push_back(i % 8 < 3 ? first[i / 8 * 3 + i % 8] : second[i / 8 * 5 + i % 8 - 3]);
  }
  EXPECT_TRUE(close(read(join.both), both, 0));
  EXPECT_TRUE(close(read(left.first), first, 0));
  EXPECT_TRUE(close(read(right.second), second, 0));
}

/// Group normalisation or, with no groups, batch normalisation, by two passes.
struct PlainNorm {
  [[nodiscard]] Index set_of(Index i) const {
    return groups == 0 ? i % channels
                       : i / (pixels * channels) * groups + i % channels / (channels / groups);
  }

  Numbers operator()() {
    const Index sets = set_of(std::ssize(values) - 1) + 1;
    const double count = static_cast<double>(values.size()) / static_cast<double>(sets);
    means = variances = Numbers(sets);
    for (Index i = 0; i < std::ssize(values); ++i) {
      means[set_of(i)] += values[i] / count;
    }
    for (Index i = 0; i < std::ssize(values); ++i) {
      variances[set_of(i)] += std::pow(values[i] - means[set_of(i)], 2) / count;
    }
    return applied();
  }

  [[nodiscard]] Numbers applied() const {
    Numbers result;
    for (Index i = 0; i < std::ssize(values); ++i) {
      result.push_back((values[i] - means[set_of(i)]) / std::sqrt(variances[set_of(i)] + 1e-5) *
                           scale[i % channels] +
                       shift[i % channels]);
    }
    return result;
  }

  Index pixels;
  Index channels;
  Index groups;
  Numbers values;
  Numbers scale;
  Numbers shift;
  Numbers means{};
  Numbers variances{};
};

TEST_P(Conformance, GroupAndBatchNormalisationMatchFiniteDifferences) {
  constexpr Index kImages = 3;
  for (const auto& [pixels, channels, groups] :
       {std::array<Index, 3>{9, 6, 2}, {1, 40, 1}, {36, 35, 0}, {1, 3, 0}, {300, 1, 1}}) {
    const Index count = kImages * pixels * channels;
    PlainNorm plain{pixels, channels, groups, draw(count), draw(channels), draw(channels)};
    const Numbers slope = draw(count);
    const NormaliseChannels forward{
        pixels,       groups, floats(plain.scale), floats(plain.shift), tensor(plain.values),
        tensor(count)};
    NormaliseChannels backward = forward;
    backward.output = tensor(count);
    backward.gradient = tensor(slope);
    backward.scale_gradients = output<float>(kImages * channels);
    backward.shift_gradients = output<float>(kImages * channels);
    const BiasGradient scales{as_tensor(backward.scale_gradients), output<float>(channels)};
    const BiasGradient shifts{as_tensor(backward.shift_gradients), output<float>(channels)};
    for (const OperationSpec& op : std::vector<OperationSpec>{forward, backward, scales, shifts}) {
      backend().run(op);
    }
    const auto loss = [&] { return reference::dot(plain(), slope); };
    EXPECT_TRUE(close(read(forward.output), plain(), rounding()));
    EXPECT_TRUE(
        close(read(backward.output), finite_gradient(plain.values, loss), kSummed + rounding()));
    EXPECT_TRUE(close(read(scales.gradient), finite_gradient(plain.scale, loss), kSummed));
    EXPECT_TRUE(close(read(shifts.gradient), finite_gradient(plain.shift, loss), kSummed));
  }
}

TEST_P(Conformance, BatchNormalisationKeepsRunningStatisticsAndUsesThem) {
  // Far from 0, where a sum of squares would cancel.
  PlainNorm plain{4, 2, 0, draw(40), draw(2), draw(2)};
  std::ranges::for_each(plain.values, [](double& value) { value = 200 + std::round(2 * value); });
  NormaliseChannels op{4,
                       0,
                       floats(plain.scale),
                       floats(plain.shift),
                       tensor(plain.values),
                       tensor(40),
                       floats({190, 210}),
                       floats({1, 4})};
  backend().run(op);
  EXPECT_TRUE(close(read(op.output), plain(), rounding()));
  EXPECT_TRUE(close(read(op.running_mean), {190, 210}, 0));
  NormaliseChannels backward = op;
  backward.gradient = tensor(draw(40));
  backward.scale_gradients = output<float>(10);
  backward.shift_gradients = output<float>(10);
  backend().run(backward);
  plain.means = {171 + 0.1 * plain.means[0], 189 + 0.1 * plain.means[1]};
  plain.variances = {0.9 + 2 * plain.variances[0] / 19, 3.6 + 2 * plain.variances[1] / 19};
  EXPECT_TRUE(close(read(op.running_mean), plain.means, 1e-6));
  EXPECT_TRUE(close(read(op.running_variance), plain.variances, kSummed));
  op.fixed = true;
  backend().run(op);
  EXPECT_TRUE(close(read(op.output), plain.applied(), rounding()));
}

Numbers attend(const Numbers& triples, Index tokens, Index heads, Index depth) {
  Numbers result(triples.size() / 3);
  for (Index row = 0; row * depth < std::ssize(result); ++row) {
    const Index query = row / heads;
    const auto at = [&](Index token, Index part) {
      return &triples[((3 * token + part) * heads + row % heads) * depth];
    };
    double total = 0;
    for (Index key = query / tokens * tokens; key < (query / tokens + 1) * tokens; ++key) {
      const double weight =
          std::exp(std::inner_product(at(query, 0), at(query, 0) + depth, at(key, 1), 0.0) /
                   std::sqrt(depth));
      total += weight;
      for (Index d = 0; d < depth; ++d) {
        result[row * depth + d] += weight * at(key, 2)[d];
      }
    }
    for (Index d = 0; d < depth; ++d) {
      result[row * depth + d] /= total;
    }
  }
  return result;
}

TEST_P(Conformance, AttentionMatchesFiniteDifferences) {
  for (const std::array<Index, 3> sizes : {std::array<Index, 3>{4, 3, 5}, {36, 1, 3}, {1, 2, 33}}) {
    const Index count = 2 * sizes[0] * sizes[1] * sizes[2];
    Numbers triples = draw(3 * count);
    std::ranges::for_each(triples, [](double& value) { value *= 2; });
    const Numbers slope = draw(count);
    const Attend forward{sizes[0], sizes[1], sizes[2], tensor(triples), tensor(count)};
    const Attend backward{sizes[0],      sizes[1],          sizes[2],
                          forward.input, tensor(3 * count), tensor(slope)};
    backend().run(forward);
    backend().run(backward);
    const auto plain = [&] { return attend(triples, sizes[0], sizes[1], sizes[2]); };
    EXPECT_TRUE(close(read(forward.output), plain(), rounding()));
    EXPECT_TRUE(close(read(backward.output),
                      finite_gradient(triples, [&] { return reference::dot(plain(), slope); }),
                      rounding()));
  }
}

}  // namespace
}  // namespace vqmorph::test
