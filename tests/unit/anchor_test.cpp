// The divisive method, on galaxies that have traits.
#include <gtest/gtest.h>

#include "base/random.hpp"
#include "cluster/divisive.hpp"
#include "tests/support/traits.hpp"

namespace vqmorph::test {
namespace {

using enum Trait;

class Anchored : public testing::Test {
 protected:
  /// A family's codes are its number, but for a few random positions.
  void add(Index count, Code family, const Traits& each) {
    for (Index i = 0; i < count * codes.positions; ++i) {
      codes.values.push_back(random.chance(0.15) ? static_cast<Code>(random.below(16)) : family);
    }
    traits.insert(traits.end(), count, each);
  }

  [[nodiscard]] DivisiveClusters cluster(Index count) const {
    return cluster_divisively(codes, count, {}, traits);
  }

  Random random{1};
  CodeMatrix codes{64, {}};
  std::vector<Traits> traits;
};

TEST_F(Anchored, TheFirstSplitIsEarlyAgainstLateHoweverFewAreEarlyAndWhateverTheCodesSay) {
  add(100, 1, traits_with({{kLate, 0.9}, {kEdgeOn, 1}}));
  add(100, 2, traits_with({{kLate, 0.8}}));
  add(3, 2, traits_with({{kLate, 0.25}}));
  const DivisiveClusters two = cluster(2);
  EXPECT_EQ(two.clusters[0], (Members{200, 201, 202}));
  EXPECT_NEAR(two.confidences[0], 0.9, 1e-6);
  EXPECT_EQ(two.confidences[200], 0.75);
  EXPECT_EQ(cluster(0).hierarchy.paths(), (std::vector<std::string>{"A", "BA", "BB"}));
}

TEST_F(Anchored, ASampleThatHardlyVariesIsSplitOnlyIfThatIsAskedFor) {
  add(50, 1, traits_with({{kLate, 0.47}}));
  add(50, 2, traits_with({{kLate, 0.53}, {kBar, 0.5}}));
  const DivisiveClusters found = cluster(0);
  EXPECT_EQ(found.clusters.size(), 1U);
  EXPECT_TRUE(found.hierarchy.next[0].noise);
  EXPECT_EQ(cluster(2).clusters.size(), 2U);
  EXPECT_EQ(cluster_divisively(codes, 0).hierarchy.sizes.at(1), 50);
}

TEST_F(Anchored, ASplitOfAVariedSampleMustAlsoChangeItsTraits) {
  add(50, 1, traits_with({{kLate, 0.1}}));
  add(50, 2, traits_with({{kLate, 0.1}, {kBar, 0.15}}));
  add(50, 3, traits_with({{kLate, 0.9}}));
  add(50, 4, traits_with({{kLate, 0.9}, {kBar, 0.25}}));
  EXPECT_EQ(cluster(0).hierarchy.paths(), (std::vector<std::string>{"A", "BA", "BB"}));
}

TEST_F(Anchored, TheUntrustedFollowTheSplitsAndChangeNone) {
  add(40, 1, traits_with({{kLate, 0.1}}));
  add(40, 2, traits_with({{kLate, 0.9}}));
  add(40, 3, traits_with({{kLate, 0.9}, {kBar, 1}}));
  const DivisiveClusters before = cluster(5);
  Traits star = traits_with({{kLate, 0.7}, {kArtefact, 1}});
  star.trusted = false;
  add(200, 9, star);
  const DivisiveClusters after = cluster(5);
  EXPECT_EQ(after.hierarchy.weights, before.hierarchy.weights);
  EXPECT_EQ(after.hierarchy.sizes[2], 280);
  const std::vector<Placement> placed = after.hierarchy.place(codes, traits);
  for (Index cluster = 0; const Members& members : after.clusters) {
    ++cluster;
    for (const Index row : members) {
      EXPECT_EQ(placed[row].cluster, cluster);
      EXPECT_EQ(placed[row].confidence, after.confidences[row]);
      EXPECT_EQ(placed[row].confidence == 0, row >= 120);
    }
  }
}

TEST_F(Anchored, WithNothingTrustedThereIsOneClassOrAsManyAsAskedFor) {
  add(30, 1, traits_with({{kLate, 0.1}}));
  add(30, 2, traits_with({{kLate, 0.9}}));
  std::ranges::for_each(traits, [](Traits& each) { each.trusted = false; });
  EXPECT_EQ(cluster(0).clusters.size(), 1U);
  EXPECT_EQ(cluster(60).clusters.size(), 60U);
}

TEST_F(Anchored, AFewGalaxiesCannotMakeASureBoundary) {
  add(10, 1, traits_with({{kLate, 1}}));
  add(20, 2, traits_with({{kLate, 1}, {kBar, 1}}));
  const DivisiveClusters found = cluster(0);
  EXPECT_FALSE(found.hierarchy.anchored);
  EXPECT_NEAR(std::ranges::max(found.confidences), 11. / 12, 1e-6);
}

}  // namespace
}  // namespace vqmorph::test
