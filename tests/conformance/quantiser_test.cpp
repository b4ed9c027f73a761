#include <limits>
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
