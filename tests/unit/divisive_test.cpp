#include "cluster/divisive.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <set>

#include "cluster/bisect.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/numbers.hpp"

namespace vqmorph::test {
namespace {

constexpr Index kPositions = 64;

/// Families of these sizes in a row, each a random code with a share of its positions redrawn.
CodeMatrix families(const std::vector<Index>& sizes, double redrawn, Random& random) {
  CodeMatrix codes{kPositions, {}};
  for (const Index size : sizes) {
    const CodeMatrix parent = random_codes(1, kPositions, 16, random);
    for (Index i = 0; i < size * kPositions; ++i) {
      codes.values.push_back(random.uniform() < redrawn ? static_cast<Code>(random.below(16))
                                                        : parent.values[i % kPositions]);
    }
  }
  return codes;
}

Members all_of(const CodeMatrix& codes) {
  Members rows(codes.rows());
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

TEST(OneHot, ScatterIsTheSumOfHammingDistancesOverTwiceTheCount) {
  Random random(1);
  const CodeMatrix codes = random_codes(9, 5, 3, random);
  double sum = 0;
  for (Index i = 0; i < 81; ++i) {
    sum += mismatches(codes, i / 9, i % 9);
  }
  EXPECT_NEAR(OneHot(codes, all_of(codes)).scatter(all_of(codes)), sum / 18, 1e-9);
}

TEST(OneHot, ItsMetricComparesTwoGalaxiesByTheirDistancesToAll) {
  Random random(8);
  const CodeMatrix codes = random_codes(40, 4, 3, random);  // Few enough directions to know all.
  const OneHot space(codes, all_of(codes));
  Numbers ratios;
  for (const Index other : {1, 2, 3, 4}) {
    Point apart = space.centre({0});
    std::ranges::transform(apart, space.centre({other}), apart.begin(), std::minus());
    double sum = 0;
    double squares = 0;
    for (Index row = 0; row < 40; ++row) {
      const double gap = mismatches(codes, 0, row) - mismatches(codes, other, row);
      sum += gap;
      squares += gap * gap;
    }
    ratios.push_back(dot(apart, space.weigh(apart)) / (squares - sum * sum / 40));
  }
  EXPECT_TRUE(close(ratios, Numbers(4, ratios[0]), 0.02));
}

TEST(Bisect, PutsTheTighterFamilyFirstEvenPastTheGalaxiesThatItFits) {
  Random random(2);
  CodeMatrix codes = families({18'000}, 0.5, random);
  const CodeMatrix tight = families({6'000}, 0.2, random);
  codes.values.insert(codes.values.end(), tight.values.begin(), tight.values.end());
  const Bisection split = bisect(OneHot(codes, all_of(codes)), all_of(codes));
  EXPECT_EQ(split.first.size(), 6'000U);
  EXPECT_EQ(split.first.front(), 18'000);
}

TEST(Bisect, SupportIsHowOftenRedrawnPositionsAgree) {
  Random random(3);
  std::vector<float> weights(kPositions);
  std::ranges::generate(weights, [&] { return random.normal(); });
  const float mean = std::reduce(weights.begin(), weights.end()) / kPositions;
  std::ranges::for_each(weights, [&](float& weight) { weight -= mean + 0.1F; });
  double agreed = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    double sum = 0;
    for (Index p = 0; p < kPositions; ++p) {
      sum += weights[random.below(kPositions)];
    }
    agreed += sum < 0 ? 1 : 0;
  }
  const SplitDecision decision = evaluate_split(weights, std::vector<Code>(kPositions));
  EXPECT_FALSE(decision.second);
  EXPECT_NEAR(decision.support, agreed / 5000, 0.02);
  EXPECT_EQ(evaluate_split(weights, std::vector<Code>(kPositions, 9)).support, 0.5);
}

TEST(Divisive, FindsPlantedFamiliesAndTheirNumber) {
  Random random(4);
  const std::vector<Index> sizes{400, 60, 250, 120, 300};
  const DivisiveClusters found = cluster_divisively(families(sizes, 0.4, random), 0);
  std::multiset<Index> found_sizes;
  for (const Members& members : found.clusters) {
    found_sizes.insert(std::ssize(members));
    EXPECT_EQ(members.back() - members.front() + 1, std::ssize(members));
  }
  EXPECT_EQ(found_sizes, std::multiset(sizes.begin(), sizes.end()));
  EXPECT_GT(std::reduce(found.confidences.begin(), found.confidences.end()) / 1130, 0.99);
}

TEST(Divisive, ChoosesNoClassUnderHalfAPercentAndAtMostFifty) {
  Random random(5);
  EXPECT_EQ(cluster_divisively(families({4000, 19}, 0, random), 0).clusters.size(), 1U);
  EXPECT_EQ(cluster_divisively(families({4000, 21}, 0, random), 0).clusters.size(), 2U);
  EXPECT_EQ(cluster_divisively(families({40, 9}, 0, random), 0).clusters.size(), 1U);
  EXPECT_EQ(cluster_divisively(families(std::vector<Index>(70, 12), 0, random), 0).clusters.size(),
            50U);
}

TEST(Divisive, GivesAnyCountAndEachCountRefinesTheLast) {
  Random random(6);
  const CodeMatrix codes = families({5, 1, 7, 3}, 0.01, random);  // Many are identical.
  std::vector<Members> coarser{all_of(codes)};
  for (Index count = 1; count <= codes.rows(); ++count) {
    const DivisiveClusters found = cluster_divisively(codes, count);
    ASSERT_EQ(std::ssize(found.clusters), count);
    for (const Members& members : found.clusters) {
      EXPECT_FALSE(members.empty());
      EXPECT_TRUE(std::ranges::any_of(
          coarser, [&](const Members& parent) { return std::ranges::includes(parent, members); }));
    }
    coarser = found.clusters;
  }
}

TEST(Divisive, PlacesItsOwnGalaxiesWhereTheyAre) {
  Random random(7);
  const CodeMatrix codes = random_codes(500, kPositions, 4, random);
  const DivisiveClusters found = cluster_divisively(codes, 13);
  const std::vector<Placement> placed = found.hierarchy.place(codes);
  for (Index cluster = 1; cluster <= 13; ++cluster) {
    for (const Index row : found.clusters[cluster - 1]) {
      ASSERT_EQ(placed[row].cluster, cluster);
      ASSERT_EQ(placed[row].confidence, found.confidences[row]);
    }
  }
}

TEST(Divisive, RefusesMoreGalaxiesThanItsLimit) {
  EXPECT_TRUE(fails_with("assign the rest", [] { require_room_to_divide(16'000'001); }));
}

TEST(Hierarchy, NamesItsLeavesFromLeftToRightAndKnowsATree) {
  const Hierarchy hierarchy{.divided = {0, 2, 3}};
  EXPECT_EQ(hierarchy.leaves(), (std::vector<Index>{1, 5, 6, 4}));
  EXPECT_EQ(hierarchy.numbers(), (std::vector<Index>{0, 1, 0, 0, 4, 2, 3}));
  EXPECT_EQ(hierarchy.paths(), (std::vector<std::string>{"A", "BAA", "BAB", "BB"}));
  EXPECT_TRUE(hierarchy.is_tree());
  for (const std::vector<Index>& divided : {std::vector<Index>{1}, {0, 0}, {0, 3}, {0, -1}}) {
    EXPECT_FALSE(Hierarchy{.divided = divided}.is_tree());
  }
}

}  // namespace
}  // namespace vqmorph::test
