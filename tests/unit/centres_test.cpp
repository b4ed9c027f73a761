#include "cluster/centres.hpp"

#include <gtest/gtest.h>

#include "tests/support/numbers.hpp"

namespace vqmorph::test {
namespace {

/// The mean distance to the members, less half the mean between them.
double distance_by_pairs(const CodeMatrix& codes, Index galaxy, const std::vector<Index>& members) {
  double to = 0;
  double between = 0;
  for (const Index a : members) {
    to += mismatches(codes, galaxy, a);
    for (const Index b : members) {
      between += mismatches(codes, a, b);
    }
  }
  const auto size = static_cast<double>(members.size());
  return (to / size - between / size / size / 2) / static_cast<double>(codes.positions);
}

TEST(Centres, AssignByTheStatedDistanceWithItsMarginAndOutlierScore) {
  Random random(4);
  CodeMatrix codes = random_codes(340, 20, 4, random);
  codes.values.back() = 900;  // A code that no member has.
  const std::vector<Index> bounds{0, 1, 30, 300};
  std::vector<std::vector<Index>> members(3);
  std::vector<Index> cluster;
  std::vector<Index> rows;
  for (Index c = 0; c < 3; ++c) {
    for (Index i = bounds[c]; i < bounds[c + 1]; ++i) {
      members[c].push_back(i);
      rows.push_back(i);
      cluster.push_back(c + 1);
    }
  }
  const std::vector<Assignment> found =
      Centres::of(codes.select(rows), cluster, 3).value_or(Centres()).assign(codes);
  Numbers distances_of_last;
  for (const Index member : members[2]) {
    distances_of_last.push_back(distance_by_pairs(codes, member, members[2]));
  }
  for (const Index i : {0, 5, 100, 300, 301, 302, 339}) {
    std::vector<std::pair<double, Index>> ranked(3);
    for (Index c = 0; c < 3; ++c) {
      ranked[c] = {distance_by_pairs(codes, i, members[c]), c + 1};
    }
    std::ranges::sort(ranked);
    EXPECT_EQ(found[i].cluster, ranked[0].second);
    EXPECT_EQ(found[i].next_cluster, ranked[1].second);
    EXPECT_NEAR(found[i].distance, ranked[0].first, 1e-6);
    EXPECT_NEAR(found[i].margin, ranked[1].first - ranked[0].first, 1e-6);
    if (found[i].cluster == 3) {
      const auto nearer = std::ranges::count_if(
          distances_of_last, [&](double distance) { return distance < ranked[0].first; });
      EXPECT_NEAR(found[i].outlier, static_cast<double>(nearer) / 270, 0.015);
    }
  }
  EXPECT_EQ(found[0].outlier, 0);
}

TEST(Centres, OneClassHasNoMarginAndTooManyHaveNoCentres) {
  const Centres one = Centres::of({2, {0, 1}}, std::vector<Index>{1}, 1).value_or(Centres());
  const Assignment found = one.assign({2, {0, 7}}).front();
  EXPECT_EQ(found.distance, 0.5);
  EXPECT_EQ(found.outlier, 1);
  EXPECT_EQ(found.next_cluster, 0);
  EXPECT_TRUE(std::isnan(found.margin));
  EXPECT_FALSE(Centres::of({200, std::vector<Code>(400, 65535)}, std::vector<Index>{1, 2}, 2));
}

TEST(Centres, CountTheGalaxiesThatLieNearerAnotherClass) {
  const CodeMatrix codes{2, {0, 0, 0, 0, 1, 1, 1, 1}};
  const std::vector<Index> cluster{1, 1, 1, 2};
  EXPECT_EQ(Centres::of(codes, cluster, 2)
                .value_or(Centres())
                .assigned_back({"a", "b", "c", "d"}, codes, cluster),
            0.75);
}

}  // namespace
}  // namespace vqmorph::test
