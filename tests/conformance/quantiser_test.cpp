#include <limits>
#include <numeric>
#include <tuple>

#include "tests/conformance/fixture.hpp"
#include "tests/conformance/reference.hpp"

namespace vqmorph::test {
namespace {

using Sizes = std::tuple<Index, Index, Index>;

// The test numbers are so coarse that fp32 sums them exactly: codes must agree, ties included.
TEST_P(Conformance, QuantiseFindsTheNearestVector) {
  for (const auto& [rows, size, dim] :
       {Sizes{2048, 16, 64}, Sizes{1, 2, 1}, Sizes{77, 45, 131}, Sizes{200, 300, 1},
        Sizes{300, 16, 4}, Sizes{5, 40, 8}, Sizes{5, 40, 9}, Sizes{9, kMaxCodebook, 3}}) {
    const Numbers latents = draw(rows * dim);
    const Numbers codebook = draw(size * dim);
    const Quantise op{tensor(latents),    floats(codebook),   dim,
                      output<Code>(rows), tensor(rows * dim), output<float>(rows)};
    backend().run(op);
    const std::vector<Code> codes = reference::nearest_codes(latents, codebook, dim);
    Numbers errors;
    for (Index row = 0; row < rows; ++row) {
      errors.push_back(reference::squared_distance(latents, row, codebook, codes[row], dim));
    }
    EXPECT_EQ(read(op.codes), codes);
    EXPECT_TRUE(close(read(op.quantised), reference::look_up(codes, codebook, dim), 0));
    EXPECT_TRUE(close(read(op.errors), errors, kSummed));
  }
}

TEST_P(Conformance, QuantiseIsExactForALatentOnALargeVector) {
  // |z|^2 - 2 z.e + |e|^2 would lose the difference between these in fp32.
  const Numbers codebook{4096, 4096.001, 4096, 4096, 4096, 4096};
  const Quantise op{tensor({4096, 4096}), floats(codebook), 2,
                    output<Code>(1),      tensor(2),        output<float>(1)};
  backend().run(op);
  EXPECT_EQ(read(op.codes)[0], 1);
  EXPECT_EQ(read(op.errors)[0], 0);
}

TEST_P(Conformance, QuantisePassesNanOnWithACodeInRange) {
  for (const Index dim : {2, 20}) {
    Numbers latent(dim);
    latent[0] = std::numeric_limits<double>::quiet_NaN();
    const Quantise op{tensor(latent),  floats(draw(5 * dim)), dim,
                      output<Code>(1), tensor(dim),           output<float>(1)};
    backend().run(op);
    EXPECT_EQ(read(op.codes)[0], 0);
    EXPECT_TRUE(std::isnan(read(op.errors)[0]));
  }
}

TEST_P(Conformance, QuantiserGradientsMatchFiniteDifferences) {
  for (const auto& [rows, size, dim] : {Sizes{100, 6, 5}, Sizes{7, 20, 70}, Sizes{16, 2, 260}}) {
    Numbers latents = draw(rows * dim);
    Numbers codebook = draw(size * dim);
    const Numbers slope = draw(rows * dim);
    const std::vector<Code> codes = reference::nearest_codes(latents, codebook, dim);
    const double scale = 512;
    const StraightThrough through{
        tensor(latents), floats(codebook),           dim,           input(codes),
        0.25F,           state({.loss_scale = 512}), tensor(slope), tensor(rows * dim)};
    const LearnCodebook learn{
        through.latents,           floats(codebook),          dim, through.codes, through.state,
        output<float>(size * dim), output<std::int32_t>(size)};
    backend().run(through);
    backend().run(learn);

    const auto gap = [&, width = dim] {
      return scale * reference::mean_squared_difference(latents,
                                                        reference::look_up(codes, codebook, width));
    };
    const auto encoder_loss = [&] { return reference::dot(latents, slope) + 0.25 * gap(); };
    EXPECT_TRUE(
        close(read(through.latent_gradient), finite_gradient(latents, encoder_loss), rounding()));
    EXPECT_TRUE(close(read(learn.gradient), finite_gradient(codebook, gap), kSummed));
    EXPECT_TRUE(close(read(learn.codebook), codebook, 0));
    const std::vector<std::int32_t> counts = read(learn.counts);
    for (Index code = 0; code < size; ++code) {
      EXPECT_EQ(counts[code], std::ranges::count(codes, code));
    }
  }
}

TEST_P(Conformance, TheRotationTrickIsTheGradientOfAHeldRotation) {
  for (const Index dim : {2, 70}) {
    constexpr Index kRows = 11;
    Numbers latents = draw(kRows * dim);
    const Numbers held = latents;
    const Numbers vectors = draw(kRows * dim);
    const Numbers slope = draw(kRows * dim);
    const Numbers earlier = draw(kRows * dim);
    std::vector<Code> codes(kRows);
    std::iota(codes.begin(), codes.end(), 0);
    // The rotation in the plane of u and q that takes the one to the other, by Rodrigues's formula.
    const auto turned = [&] {
      Numbers all;
      for (Index first = 0; first < kRows * dim; first += dim) {
        const auto row = [&](const Numbers& of) {
          return Numbers(of.begin() + first, of.begin() + first + dim);
        };
        const Numbers z = row(held);
        const Numbers e = row(vectors);
        const Numbers x = row(latents);
        const double from = std::sqrt(reference::dot(z, z));
        const double to = std::sqrt(reference::dot(e, e));
        const double along_u = reference::dot(z, x) / from;
        const double shared =
            (along_u + reference::dot(e, x) / to) / (1 + reference::dot(z, e) / from / to);
        for (Index d = 0; d < dim; ++d) {
          all.push_back(to / from *
                        (x[d] - shared * (z[d] / from + e[d] / to) + 2 * along_u * e[d] / to));
        }
      }
      return all;
    };
    ASSERT_TRUE(close(turned(), vectors, 1e-9));
    const StraightThrough op{
        tensor(latents),     floats(vectors), dim, input(codes), 0, state({}), tensor(slope),
        tensor(kRows * dim), tensor(earlier), true};
    backend().run(op);
    const auto loss = [&] {
      return reference::dot(turned(), slope) + reference::dot(latents, earlier);
    };
    EXPECT_TRUE(
        close(read(op.latent_gradient), finite_gradient(latents, loss), 10 * kSummed + rounding()));
  }
}

TEST_P(Conformance, AStageLeavesItsResidualAndAddsToTheSumAndTheCodes) {
  constexpr Index kRows = 300;
  constexpr Index kCount = 5 * kRows;
  const Numbers latents = draw(kCount);
  const Numbers quantised = draw(kCount);
  const std::vector<Code> codes = random_codes(kRows, 1, 99, random()).values;
  const AddStage first{tensor(latents), tensor(quantised), input(codes),           0, {},
                       tensor(kCount),  tensor(kCount),    output<Code>(2 * kRows)};
  const AddStage second{first.residual,
                        first.quantised,
                        input(std::vector<Code>(kRows, 100)),
                        1,
                        first.sum,
                        tensor(kCount),
                        tensor(kCount),
                        first.all_codes};
  backend().run(first);
  backend().run(second);
  Numbers left;
  Numbers sums;
  std::vector<Code> both;
  for (Index i = 0; i < kCount; ++i) {
    left.push_back(latents[i] - 2 * quantised[i]);
    sums.push_back(2 * quantised[i]);
  }
  for (const Code code : codes) {
    both.insert(both.end(), {code, 100});
  }
  EXPECT_TRUE(close(read(second.residual), left, rounding()));
  EXPECT_TRUE(close(read(second.sum), sums, 0));
  EXPECT_EQ(read(first.all_codes), both);
}

TEST_P(Conformance, ScalarsAreRoundedToTheirLevels) {
  constexpr Index kRows = 400;
  constexpr std::array kLevels{8, 5, 4};
  Numbers latents = draw(3 * kRows);
  std::ranges::for_each(latents, [](double& value) { value *= 4; });
  const Numbers slope = draw(3 * kRows);
  QuantiseScalars op{tensor(latents),     3, {8, 5, 4}, output<Code>(kRows), tensor(3 * kRows),
                     output<float>(kRows)};
  backend().run(op);
  // As in the appendix of Mentzer et al., in units of the spacing.
  const auto bounded = [&](Index i) {
    const double half = (kLevels.at(i % 3) - 1) * 1.001 / 2;
    const double offset = kLevels.at(i % 3) % 2 == 0 ? 0.5 : 0;
    return std::tanh(latents[i] + std::atanh(offset / half)) * half - offset;
  };
  const auto zero = [&](Index i) { return std::floor(kLevels.at(i % 3) / 2.0); };
  Numbers rounded;
  Numbers errors(kRows);
  std::vector<Code> codes(kRows);
  for (Index i = 0; i < 3 * kRows; ++i) {
    rounded.push_back(std::round(bounded(i)) / zero(i));
    errors[i / 3] += std::pow(rounded.back() - bounded(i) / zero(i), 2);
    codes[i / 3] +=
        static_cast<Code>((std::round(bounded(i)) + zero(i)) * std::array{1, 8, 40}.at(i % 3));
  }
  EXPECT_EQ(read(op.codes), codes);
  EXPECT_TRUE(close(read(op.output), rounded, 0));
  EXPECT_TRUE(close(read(op.errors), errors, kSummed));
  op.gradient = tensor(slope);
  backend().run(op);
  Numbers expected;
  for (Index i = 0; i < 3 * kRows; ++i) {
    expected.push_back(slope[i] * derivative(latents, i, [&] { return bounded(i) / zero(i); }));
  }
  EXPECT_TRUE(close(read(op.output), expected, rounding()));
}

TEST_P(Conformance, AnUnusedCodeIsRevivedOnOneOfTheLatents) {
  for (const bool ema : {false, true}) {
    const LearnCodebook op{tensor({1, 2, 1, 2, 3, 4, 3, 4}),
                           floats({1, 2, 90, 90, 3, 4}),
                           2,
                           input<Code>({0, 0, 2, 2}),
                           state({}),
                           output<float>(6),
                           output<std::int32_t>(3),
                           ema ? floats(Numbers(3)) : View<float>(),
                           0.5F,
                           true};
    backend().run(op);
    const std::vector<float> found = read(op.codebook);
    EXPECT_TRUE(found == (std::vector<float>{1, 2, 1, 2, 3, 4}) ||
                found == (std::vector<float>{1, 2, 3, 4, 3, 4}));
  }
}

TEST_P(Conformance, EmaKeepsTheRatioOfRunningSumsAndLeavesUnusedCodes) {
  constexpr Index kSize = 5;
  constexpr Index kDim = 67;
  constexpr Index kRows = 90;
  Numbers expected = draw(kSize * kDim);
  const View<float> codebook = floats(expected);
  const View<float> running = floats(Numbers(kSize));
  Numbers sums(kSize * kDim);
  Numbers counts(kSize);
  for (int step = 0; step < 3; ++step) {
    const Numbers latents = draw(kRows * kDim);
    // Code 4 is never used, and code 3 only at first.
    const std::vector<Code> codes = random_codes(kRows, 1, step == 0 ? 4 : 3, random()).values;
    const LearnCodebook op{tensor(latents),
                           codebook,
                           kDim,
                           input(codes),
                           state({}),
                           output<float>(kSize * kDim),
                           output<std::int32_t>(kSize),
                           running,
                           0.75F};
    backend().run(op);
    for (Numbers* average : {&sums, &counts}) {
      std::ranges::for_each(*average, [](double& value) { value *= 0.75; });
    }
    for (Index i = 0; i < kRows * kDim; ++i) {
      sums[codes[i / kDim] * kDim + i % kDim] += 0.25 * latents[i];
      counts[codes[i / kDim]] += i % kDim == 0 ? 0.25 : 0;
    }
    for (Index i = 0; i < 4 * kDim; ++i) {
      expected[i] = sums[i] / counts[i / kDim];
    }
    EXPECT_TRUE(close(read(codebook), expected, kSummed));
    EXPECT_TRUE(close(read(op.gradient), Numbers(kSize * kDim), 0));
  }
}

}  // namespace
}  // namespace vqmorph::test
