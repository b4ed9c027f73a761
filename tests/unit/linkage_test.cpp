#include <gtest/gtest.h>

#include <limits>
#include <map>
#include <numeric>
#include <set>

#include "cluster/distance_matrix.hpp"
#include "cluster/partition.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/numbers.hpp"
#include "tests/support/wrapped_backend.hpp"

namespace vqmorph::test {
namespace {

const ClusterMethod* named(std::string_view name) { return &cluster_method_named(name); }

/// From each method's definition over all pairs, with no recurrence.
double height_between(const CodeMatrix& codes, const Members& a, const Members& b, Linkage method) {
  const auto pairs = [&](const Members& left, const Members& right, int power) {
    Numbers distances;
    for (const Index i : left) {
      for (const Index j : right) {
        distances.push_back(
            std::pow(mismatches(codes, i, j) / static_cast<double>(codes.positions), power));
      }
    }
    return distances;
  };
  const auto sum = [](const Numbers& values) { return std::reduce(values.begin(), values.end()); };
  const auto n = static_cast<double>(a.size());
  const auto m = static_cast<double>(b.size());
  switch (method) {
    case Linkage::kSingle:
      return std::ranges::min(pairs(a, b, 1));
    case Linkage::kComplete:
      return std::ranges::max(pairs(a, b, 1));
    case Linkage::kAverage:
      return sum(pairs(a, b, 1)) / (n * m);
    default:
      return std::sqrt(
          (2 * sum(pairs(a, b, 2)) - sum(pairs(a, a, 2)) * m / n - sum(pairs(b, b, 2)) * n / m) /
          (n + m));
  }
}

/// Each merge must join a nearest pair of the clusters that exist, at their distance.
void expect_exact(const CodeMatrix& codes, const Tree& tree, Linkage method) {
  std::map<Index, Members> clusters;
  for (Index i = 0; i < codes.rows(); ++i) {
    clusters[i] = {i};
  }
  ASSERT_EQ(tree.galaxies(), codes.rows());
  Index next = codes.rows();
  for (const Merge& merge : tree.merges) {
    double least = std::numeric_limits<double>::max();
    for (auto a = clusters.begin(); a != clusters.end(); ++a) {
      for (auto b = std::next(a); b != clusters.end(); ++b) {
        least = std::min(least, height_between(codes, a->second, b->second, method));
      }
    }
    Members both = clusters.at(merge.left);
    const Members right = clusters.at(merge.right);
    ASSERT_NEAR(merge.height, height_between(codes, both, right, method), 1e-9);
    ASSERT_NEAR(merge.height, least, 1e-9);
    both.insert(both.end(), right.begin(), right.end());
    ASSERT_EQ(merge.size, std::ssize(both));
    clusters.erase(merge.left);
    clusters.erase(merge.right);
    clusters[next++] = both;
  }
}

std::vector<std::string> ids_for(Index count) {
  std::vector<std::string> ids(count);
  for (Index i = 0; i < count; ++i) {
    ids[i] = std::to_string(i);
  }
  return ids;
}

/// From SciPy's matrix, as it is saved.
Tree tree_of(const Partition& classes) {
  Tree tree;
  for (std::span rest(std::get<std::vector<double>>(classes.datasets.at(0).values)); !rest.empty();
       rest = rest.subspan(4)) {
    tree.merges.push_back(
        {std::lround(rest[0]), std::lround(rest[1]), rest[2], std::lround(rest[3])});
  }
  return tree;
}

class Clustering : public testing::Test {
 protected:
  [[nodiscard]] Partition cut(const CodeMatrix& codes, Linkage method, Index count) const {
    return partition_galaxies(
        *backend, ids_for(codes.rows()), codes, {},
        {named(std::array{"ward", "average", "complete", "single"}.at(static_cast<int>(method))),
         count});
  }

  std::unique_ptr<Backend> backend = make_cpu_backend();
  Random random{11};
};

TEST_F(Clustering, EveryLinkageIsExactEvenWhenMostDistancesTie) {
  for (int trial = 0; trial < 40; ++trial) {
    const CodeMatrix codes =
        random_codes(1 + trial, trial % 2 == 0 ? 4 : 64, trial % 2 == 0 ? 2 : 16, random);
    for (const Linkage method :
         {Linkage::kWard, Linkage::kAverage, Linkage::kComplete, Linkage::kSingle}) {
      SCOPED_TRACE(testing::Message()
                   << "trial " << trial << " method " << static_cast<int>(method));
      expect_exact(codes, tree_of(cut(codes, method, 1)), method);
    }
  }
}

TEST_F(Clustering, TheMatrixIsRightAcrossItsBands) {
  const CodeMatrix codes = random_codes(1100, 64, 16, random);
  Triangle<std::uint8_t> matrix = distance_matrix(*backend, codes);
  for (Index i = 0; i < codes.rows(); ++i) {
    for (Index j = i % 7; j < i; j += 7) {
      ASSERT_EQ(matrix(j, i), mismatches(codes, i, j));
    }
  }
}

TEST_F(Clustering, ACutGivesExactlyKClustersNumberedFromTheLeft) {
  for (const Index alphabet : {1, 2, 16}) {
    const CodeMatrix codes = random_codes(30, 4, alphabet, random);
    for (Index count = 1; count <= 30; ++count) {
      const Partition classes = cut(codes, Linkage::kWard, count);
      std::vector<Index> along_the_tree;
      const Tree tree = tree_of(classes);
      for (const Index galaxy : tree.members(tree.root())) {
        along_the_tree.push_back(classes.cluster[galaxy]);
      }
      ASSERT_TRUE(std::ranges::is_sorted(along_the_tree));
      ASSERT_EQ(std::ssize(std::set(along_the_tree.begin(), along_the_tree.end())), count);
      ASSERT_EQ(along_the_tree.back(), count);
    }
  }
}

TEST_F(Clustering, WithNoCountGivenItFindsTheGroupsThatAreThere) {
  CodeMatrix codes = random_codes(60, 64, 1, random);
  EXPECT_EQ(cut(codes, Linkage::kWard, 0).count, 1);
  for (Index i = 0; i < std::ssize(codes.values); ++i) {
    codes.values[i] = static_cast<Code>(random.uniform() < 0.1 ? 9 : i / 64 % 4);
  }
  const Partition classes = cut(codes, Linkage::kWard, 0);
  EXPECT_EQ(classes.count, 4);
  for (Index i = 4; i < 60; ++i) {
    EXPECT_EQ(classes.cluster[i], classes.cluster[i % 4]);
  }
}

TEST_F(Clustering, ClassesDoNotDependOnTheOrderOfTheRows) {
  const CodeMatrix codes = random_codes(300, 8, 2, random);
  Members order(300);
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(order);
  std::vector<std::string> ids;
  for (const Index row : order) {
    ids.push_back(std::to_string(row));
  }
  for (const ClusterOptions& options :
       {ClusterOptions{named("ward"), 9}, ClusterOptions{named("uneven")},
        ClusterOptions{named("divisive"), 9}}) {
    const Partition before = partition_galaxies(*backend, ids_for(300), codes, codes, options);
    const Partition after =
        partition_galaxies(*backend, ids, codes.select(order), codes.select(order), options);
    for (Index i = 0; i < 300; ++i) {
      ASSERT_EQ(after.cluster[i], before.cluster[order[i]]);
    }
  }
}

TEST_F(Clustering, RefusesWhatItCannotDo) {
  EXPECT_TRUE(fails_with("3 cannot make 4",
                         [&] { return cut(random_codes(3, 4, 2, random), Linkage::kWard, 4); }));
  for (const char* words : {"limit of 4000000", "with assign"}) {
    EXPECT_TRUE(fails_with(words, [] { require_feasible(4'000'001, {named("ward")}); }));
    EXPECT_TRUE(fails_with(words, [] { require_feasible(4'000'001, {named("uneven")}); }));
  }
  EXPECT_TRUE(fails_with("limit of 100000", [] { require_feasible(100'001, {named("single")}); }));
  EXPECT_TRUE(fails_with("limit of 255",
                         [&] { return cut(random_codes(3, 256, 2, random), Linkage::kWard, 2); }));
}

TEST_F(Clustering, TheStartUpCheckCatchesOneWrongDistance) {
  const CodeMatrix codes = random_codes(50, 64, 16, random);
  EXPECT_NO_THROW(check_against_cpu(*backend, codes));
  WrappedBackend faulty([](Backend& cpu, const OperationSpec& spec) {
    const auto* op = std::get_if<ClosePairs>(&spec);
    return op == nullptr ? cpu.plan(spec)
                         : chain({cpu.plan(spec), [pairs = op->pairs] { ++pairs.data->sum; }});
  });
  EXPECT_TRUE(fails_with("disagrees with the CPU", [&] { check_against_cpu(faulty, codes); }));
}

}  // namespace
}  // namespace vqmorph::test
