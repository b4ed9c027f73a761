// The tree down to the classes, and their stability.
#include "cluster/class_tree.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/random.hpp"
#include "cluster/stability.hpp"
#include "kernels/cpu/backend.hpp"

namespace vqmorph::test {
namespace {

const ClusterMethod* named(std::string_view name) { return &cluster_method_named(name); }

/// 400 galaxies in four families, in two pairs; or with `noise` at 1, in none.
struct Families {
  explicit Families(double noise) {
    Random random(2);
    for (Index i = 0; i < 400; ++i) {
      ids.push_back(std::to_string(i));
      for (Index p = 0; p < codes.positions; ++p) {
        const Index own = p < 20 ? i % 4 / 2 : i % 4;
        codes.values.push_back(static_cast<Code>(random.uniform() < noise ? random.below(8) : own));
      }
    }
  }

  std::unique_ptr<Backend> backend = make_cpu_backend();
  std::vector<std::string> ids;
  CodeMatrix codes{32, {}};
};

TEST(ClassTree, OfEachMethodEndsInItsClassesInOrder) {
  const Families data(0.2);
  for (const ClusterOptions& options :
       {ClusterOptions{named("divisive")}, ClusterOptions{named("divisive"), 7},
        ClusterOptions{named("ward"), 9}, ClusterOptions{named("single"), 400},
        ClusterOptions{named("ward"), 1}, ClusterOptions{named("uneven")}}) {
    const Partition classes =
        partition_galaxies(*data.backend, data.ids, data.codes, data.codes, options);
    const ClassTree& tree = classes.tree;
    EXPECT_EQ(tree.front().classes, classes.count);
    for (const auto& nodes : {tree, top_of(tree, 3)}) {
      for (const TreeNode& node : nodes) {
        EXPECT_EQ(node.size, std::ranges::count_if(classes.cluster, [&](Index cluster) {
                    return cluster >= node.first_cluster &&
                           cluster < node.first_cluster + node.classes;
                  }));
        EXPECT_TRUE(node.classes > 1 || !node.reason.empty());
        EXPECT_TRUE(node.parent < 0 || nodes.at(node.parent).size > node.size);
      }
    }
    EXPECT_LE(top_of(tree, 3).size(), 5U);
  }
}

TEST(ClassTree, BranchesStopOnTheRightSideOfTheirThreshold) {
  const Families data(0.2);
  for (const ClusterOptions& options :
       {ClusterOptions{named("divisive")}, ClusterOptions{named("ward"), 4}}) {
    const Partition classes = partition_galaxies(*data.backend, data.ids, data.codes, {}, options);
    for (const TreeNode& node : classes.tree) {
      if (node.reason != "one side too small") {
        EXPECT_EQ(node.value >= node.threshold, node.classes > 1) << node.reason;
      }
    }
  }
}

TEST(Stability, AgreementIsTheTextbooks) {
  const std::vector<Index> a{1, 1, 1, 2, 2, 2};
  EXPECT_NEAR(adjusted_rand_index(a, std::vector<Index>{1, 1, 2, 2, 3, 3}), 8.0 / 33, 1e-12);
  EXPECT_EQ(adjusted_rand_index(a, std::vector<Index>{7, 7, 7, 4, 4, 4}), 1);
  const std::vector<double> overlaps = best_jaccards(a, 3, std::vector<Index>{1, 1, 2, 2, 2, 2});
  EXPECT_EQ(std::pair(overlaps[0], overlaps[1]), std::pair(2.0 / 3, 0.75));
  EXPECT_TRUE(std::isnan(overlaps[2]));
}

TEST(Stability, IsWholeForRealFamiliesAndLowForNoise) {
  for (const double noise : {0.2, 1.0}) {
    const Families data(noise);
    const ClusterOptions options{named("ward"), 4};
    const Partition classes = partition_galaxies(*data.backend, data.ids, data.codes, {}, options);
    const Stability found =
        test_stability(*data.backend, data.ids, data.codes, {}, classes, options, 1);
    ASSERT_EQ(found.trials.size(), 3U);
    EXPECT_EQ(found.trials[0].galaxies, 320);
    const double expected = noise < 1 ? 1 : 0.2;
    for (const double figure :
         {found.trials[2].top_split, found.trials[2].all_classes, found.jaccards[3]}) {
      EXPECT_NEAR(figure, expected, noise < 1 ? 0 : 0.3);
    }
  }
}

}  // namespace
}  // namespace vqmorph::test
