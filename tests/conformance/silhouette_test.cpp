#include <numeric>

#include "tests/conformance/fixture.hpp"
#include "tests/conformance/reference.hpp"

namespace vqmorph::test {
namespace {

TEST_P(Conformance, SilhouetteScoresTheBestTwoMedoids) {
  // Short codes over two letters tie all the time; 300 is more than a block of threads.
  for (const auto& [batch, positions] :
       {std::pair<Index, Index>{32, 64}, {4, 3}, {37, 5}, {300, 9}}) {
    const CodeMatrix codes = random_codes(batch, positions, 2, random());
    const Silhouette op{input(codes.values), batch, output<float>(1), output<float>(batch * batch)};
    backend().run(op);
    const Numbers distances = reference::distances(codes);
    EXPECT_NEAR(read(op.score)[0],
                reference::silhouette(distances, reference::two_medoid_split(distances, batch)),
                1e-5);
  }
}

TEST_P(Conformance, SilhouetteOfKnownBatches) {
  const auto score = [&](const std::vector<Code>& codes) {
    const Silhouette op{input(codes), 4, output<float>(1), output<float>(16)};
    backend().run(op);
    EXPECT_TRUE(std::ranges::all_of(read(op.slope), [](float x) { return std::isfinite(x); }));
    return read(op.score)[0];
  };
  EXPECT_FLOAT_EQ(score({3, 3, 3, 3}), 0);  // One cluster is empty.
  EXPECT_FLOAT_EQ(score({1, 2, 1, 2}), 1);
  EXPECT_FLOAT_EQ(score({1, 1, 1, 2}), 0.75);  // The one alone scores 0.
}

TEST_P(Conformance, SilhouetteSlopeMatchesFiniteDifferences) {
  constexpr Index kBatch = 12;
  const CodeMatrix codes = random_codes(kBatch, 64, 3, random());
  const Silhouette op{input(codes.values), kBatch, output<float>(1),
                      output<float>(kBatch * kBatch)};
  backend().run(op);
  Numbers distances = reference::distances(codes);
  const std::vector<bool> side = reference::two_medoid_split(distances, kBatch);
  EXPECT_TRUE(close(
      read(op.slope),
      finite_gradient(distances, [&] { return reference::silhouette(distances, side); }), kSummed));
}

TEST_P(Conformance, SilhouetteGradientMatchesFiniteDifferencesFromItsStart) {
  constexpr Index kBatch = 5;
  constexpr Index kPositions = 3;
  constexpr Index kDim = 4;
  for (const Index size : {6, 300}) {
    Numbers latents = draw(kBatch * kPositions * kDim);
    const Numbers codebook = draw(size * kDim);
    const Numbers slope = draw(kBatch * kBatch);
    const Numbers earlier = draw(std::ssize(latents));
    const std::vector<Code> codes = reference::nearest_codes(latents, codebook, kDim);
    SilhouetteGradient op{tensor(latents),
                          floats(codebook),
                          kDim,
                          input(codes),
                          kBatch,
                          floats(slope),
                          2,
                          0.5F,
                          10,
                          state({.step = 9, .loss_scale = 4}),
                          tensor(earlier)};
    backend().run(op);
    EXPECT_TRUE(close(read(op.latent_gradient), earlier, 0));
    op.state = state({.step = 10, .loss_scale = 4});
    backend().run(op);

    const auto loss = [&] {
      double score = 0;
      for (Index row = 0; row < kBatch * kPositions; ++row) {
        Numbers odds;
        for (Index code = 0; code < size; ++code) {
          odds.push_back(
              std::exp(-reference::squared_distance(latents, row, codebook, code, kDim) / 0.5));
        }
        const Index i = row / kPositions;
        for (Index j = 0; j < kBatch; ++j) {
          const double mismatch = 1 - odds[codes[j * kPositions + row % kPositions]] /
                                          std::reduce(odds.begin(), odds.end());
          score += (slope[i * kBatch + j] + slope[j * kBatch + i]) * mismatch;
        }
      }
      return reference::dot(latents, earlier) + 4 * 2 * (1 - score);
    };
    EXPECT_TRUE(close(read(op.latent_gradient), finite_gradient(latents, loss), rounding()));
  }
}

}  // namespace
}  // namespace vqmorph::test
