#include "cluster/uneven.hpp"

#include <gtest/gtest.h>

#include <set>

#include "cluster/mean_distance.hpp"
#include "kernels/cpu/backend.hpp"
#include "tests/support/numbers.hpp"

namespace vqmorph::test {
namespace {

TEST(MeanDistance, EqualsTheMeanOverAllPairs) {
  Random random(3);
  const CodeMatrix codes = random_codes(9, 20, 300, random);
  const CodeMatrix dense = random_codes(9, 20, 3, random);
  const Members a{0, 2, 5, 8};
  const Members b{1, 3, 4};
  for (const CodeMatrix* set : {&codes, &dense}) {
    double between = 0;
    for (const Index i : a) {
      std::ranges::for_each(b, [&](Index j) { between += mismatches(*set, i, j); });
    }
    EXPECT_DOUBLE_EQ(mean_distance_between(*set, a, b), between / (4 * 3 * 20));
  }
}

/// Ten galaxies for each word, whose letters are their codes.
CodeMatrix groups(const std::vector<std::string>& words) {
  CodeMatrix codes{std::ssize(words.front()), {}};
  for (const std::string& word : words) {
    for (int copy = 0; copy < 10; ++copy) {
      codes.values.insert(codes.values.end(), word.begin(), word.end());
    }
  }
  return codes;
}

/// Two families 1.0 apart. The first has two groups 0.5 apart; the second is one group.
CodeMatrix families() { return groups({"aaaa", "aabb", "cccc", "cccc"}); }

UnevenClusters run(const CodeMatrix& rotated, const CodeMatrix& codes = families(),
                   double threshold = kUnevenThreshold) {
  return cluster_unevenly(*make_cpu_backend(), codes, rotated, threshold);
}

std::multiset<std::size_t> sizes(const UnevenClusters& result) {
  std::multiset<std::size_t> found;
  for (const Members& members : result.clusters) {
    found.insert(members.size());
  }
  return found;
}

TEST(Uneven, StopsWhenRotationExplainsAllButOneSplit) {
  const UnevenClusters result = run(groups({"azzz", "azzz", "czzz", "cczz"}));
  ASSERT_EQ(result.branches.size(), 1U);
  EXPECT_DOUBLE_EQ(result.branches[0].d_rot, (3 * 0.75 + 0.5) / 4);
  EXPECT_EQ(result.branches[0].outcome, Outcome::kFewSuggested);
  EXPECT_EQ(sizes(result), (std::multiset<std::size_t>{20, 20}));
}

TEST(Uneven, KeepsTheSuggestedClustersWhenNeitherChildIsTighter) {
  const UnevenClusters result = run(groups({"aaaz", "aabz", "cccz", "cccz"}));
  ASSERT_EQ(result.branches.size(), 3U);
  EXPECT_EQ(result.branches[1].outcome, Outcome::kSmallDrop);
  EXPECT_EQ(result.branches[2].outcome, Outcome::kSmallDrop);
  EXPECT_EQ(sizes(result), (std::multiset<std::size_t>{10, 10, 20}));
}

TEST(Uneven, JudgesATighterChildByItsOwnDistanceAndAnotherByItsParents) {
  // The families' splits are at 0.25 and 0.5. Their d_rot are 0 and 0.75, and the root's 0.375.
  const CodeMatrix codes = groups({"aaaa", "aaab", "cccc", "ccdd"});
  const CodeMatrix rotated = groups({"aaaa", "aaab", "czzz", "czzz"});
  const UnevenClusters result = run(rotated, codes);
  EXPECT_EQ(result.branches[0].suggested, 3);
  EXPECT_EQ(result.branches[2].parent, 0);
  EXPECT_EQ(result.branches[2].first_cluster, 3);
  EXPECT_EQ(sizes(result), (std::multiset<std::size_t>{10, 10, 10, 10}));
  EXPECT_EQ(sizes(run(rotated, codes, 0.4)), (std::multiset<std::size_t>{10, 10, 20}));
}

TEST(Uneven, SplitsOffNoClassOfOneOrTwoGalaxies) {
  Random random(5);
  // Every distance is above a d_rot of 0, so nothing else would stop the splitting.
  const CodeMatrix codes = random_codes(200, 16, 3, random);
  const auto found = sizes(run(codes, codes));
  EXPECT_GT(found.size(), 10U);
  EXPECT_GE(*found.begin(), 3U);
}

TEST(Uneven, PutsEveryGalaxyInExactlyOneCluster) {
  Random random(4);
  for (const Index count : {1, 2, 3, 200}) {
    const CodeMatrix codes = random_codes(count, 16, 3, random);
    const CodeMatrix rotated = random_codes(count, 16, 2, random);
    std::vector<int> times(count);
    for (const Members& members :
         cluster_unevenly(*make_cpu_backend(), codes, rotated, 0).clusters) {
      std::ranges::for_each(members, [&](Index member) { ++times[member]; });
    }
    EXPECT_EQ(times, std::vector<int>(count, 1));
  }
}

}  // namespace
}  // namespace vqmorph::test
