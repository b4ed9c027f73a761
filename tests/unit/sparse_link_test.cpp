#include <gtest/gtest.h>
#include <omp.h>

#include "cluster/linkage.hpp"
#include "cluster/sparse/forest.hpp"
#include "cluster/sparse/link.hpp"
#include "cluster/sparse/scan.hpp"
#include "kernels/cpu/backend.hpp"
#include "tests/support/numbers.hpp"

namespace vqmorph::test {
namespace {

/// The stated rule, word for word, with fractions compared in integers.
class PlainLinkage {
 public:
  PlainLinkage(const CodeMatrix& codes, bool ward)
      : ward_(ward), n_(codes.rows()), sums_(n_, std::vector<Index>(n_)), sizes_(n_, 1) {
    for (Index i = 0; i < n_; ++i) {
      nodes_.push_back(i);
      for (Index j = 0; j < n_; ++j) {
        const Index count = mismatches(codes, i, j);
        sums_[i][j] = ward ? count * count : count;
      }
    }
  }

  void expect(const Tree& tree) {
    ASSERT_EQ(tree.galaxies(), n_);
    for (Index step = 0; step < n_ - 1; ++step) {
      const auto [a, b] = lowest_pair();
      ASSERT_EQ(tree.merges[step].left, std::min(nodes_[a], nodes_[b])) << "merge " << step;
      ASSERT_EQ(tree.merges[step].right, std::max(nodes_[a], nodes_[b])) << "merge " << step;
      nodes_[a] = n_ + step;
      sizes_[a] += std::exchange(sizes_[b], 0);
      for (Index i = 0; i < n_; ++i) {
        sums_[a][i] += sums_[b][i];
      }
      for (Index i = 0; i < n_; ++i) {
        sums_[i][a] += sums_[i][b];
      }
    }
  }

 private:
  [[nodiscard]] std::pair<Index, Index> lowest_pair() const {
    std::pair<Index, Index> best;
    Index top = 1;
    Index bottom = 0;
    for (Index a = 0; a < n_; ++a) {
      for (Index b = a + 1; b < n_ && sizes_[a] > 0; ++b) {
        const Index x = sizes_[a];
        const Index y = sizes_[b];
        const Index over = ward_
                               ? 2 * sums_[a][b] * x * y - sums_[a][a] * y * y - sums_[b][b] * x * x
                               : sums_[a][b];
        const Index under = x * y * (ward_ ? x + y : 1);
        if (y > 0 && over * bottom < top * under) {
          best = {a, b};
          top = over;
          bottom = under;
        }
      }
    }
    return best;
  }

  bool ward_;
  Index n_;
  std::vector<std::vector<Index>> sums_;
  std::vector<Index> sizes_;
  std::vector<Index> nodes_;
};

class SparseLink : public testing::Test {
 protected:
  /// A few families, each at its own density: hubs, chains, duplicates and ties.
  CodeMatrix families(Index rows, Index positions, Index count) {
    const CodeMatrix parents = random_codes(count, positions, 3, random);
    CodeMatrix codes{positions, {}};
    for (Index i = 0; i < rows; ++i) {
      const Index family = random.below(count);
      const double change = random.uniform() * static_cast<double>(family % 4 + 1) / 6;
      for (const Code code : parents.row(family)) {
        codes.values.push_back(random.uniform() < change ? random.below(3) : code);
      }
    }
    return codes;
  }

  std::unique_ptr<Backend> backend = make_cpu_backend();
  Random random{21};
};

TEST_F(SparseLink, FollowsTheTieRuleMergeForMergeHoweverShortItsLists) {
  for (Index trial = 0; trial < 60; ++trial) {
    const Index rows = trial < 2 ? trial + 1 : 40 + random.below(140);
    const CodeMatrix codes = trial % 3 == 0 ? random_codes(rows, 4 + trial / 6, 2, random)
                                            : families(rows, 8 + trial / 3, 1 + trial % 7);
    for (const Linkage method : {Linkage::kWard, Linkage::kAverage}) {
      SCOPED_TRACE(testing::Message() << "trial " << trial << " " << static_cast<int>(method));
      PlainLinkage(codes, method == Linkage::kWard)
          .expect(link(*backend, codes, method, {.neighbours = 1 + trial % 4}));
    }
  }
}

TEST_F(SparseLink, NeitherThreadsNorListLengthsChangeALargeTree) {
  const CodeMatrix codes = families(2500, 64, 9);
  const int usual = omp_get_max_threads();
  for (const Linkage method : {Linkage::kWard, Linkage::kAverage}) {
    // With lists this long, the matrix does it all.
    const Tree expected = link(*backend, codes, method, {.neighbours = 2500});
    for (const int threads : {1, 3}) {
      omp_set_num_threads(threads);
      Index passes = 0;
      const auto count = [&](const LinkProgress& progress) { passes = progress.pass; };
      EXPECT_TRUE(link(*backend, codes, method, {count, Index{threads} * threads}).merges ==
                  expected.merges);
      EXPECT_GT(passes, 2);
    }
  }
  omp_set_num_threads(usual);
}

TEST_F(SparseLink, AScanListsEveryPairUnderEachHorizon) {
  const CodeMatrix codes = families(1500, 64, 9);
  const sparse::Forest forest(codes, true);
  std::vector<sparse::Neighbours> lists(codes.rows());
  // The later scans renew only some, and with longer lists.
  for (const auto& [height, each] : {std::pair(0., 8), {100., 30}, {400., 48}}) {
    sparse::scan(*backend, forest, lists, height, each, [](Index, Index) {});
    for (sparse::Name a = 0; a < codes.rows(); ++a) {
      Index missing = 0;
      for (sparse::Name b = 0; b < codes.rows(); ++b) {
        const auto rank = sparse::Rank::of(std::pow(mismatches(codes, a, b), 2), a, b);
        missing += a != b && rank <= lists[a].horizon &&
                           std::ranges::count(lists[a].list, b, &sparse::Neighbour::name) == 0
                       ? 1
                       : 0;
      }
      ASSERT_EQ(missing, 0) << height << ", " << a;
    }
  }
}

TEST_F(SparseLink, ACrowdOfIdenticalCodesNeedsNoDeepRecursion) {
  CodeMatrix codes = random_codes(200'000, 4, 1, random);
  codes.values.back() = 1;
  const Tree tree = link(*backend, codes, Linkage::kWard);
  EXPECT_EQ(tree.merges[199'997].height, 0);
  EXPECT_DOUBLE_EQ(tree.merges.back().height, std::sqrt(2 * 199'999. / 200'000) / 4);
  EXPECT_EQ(tree.members(tree.root()).size(), 200'000U);
  EXPECT_EQ(tree.cut(1234).size(), 1234U);
}

TEST_F(SparseLink, SumsPast32BitsAreExact) {
  // The longest codes, differing everywhere, in a row cluster too large for one 32-bit sum.
  constexpr Index kFew = 600;
  constexpr Index kMany = 70'000;
  CodeMatrix codes{255, std::vector<Code>((kFew + kMany) * 255, 1)};
  std::fill_n(codes.values.begin(), kFew * 255, 0);
  EXPECT_DOUBLE_EQ(link(*backend, codes, Linkage::kWard).merges.back().height,
                   std::sqrt(2. * kFew * kMany / (kFew + kMany)));
}

TEST_F(SparseLink, TheLargestSumsDoNotOverflow) {
  constexpr Index kHalf = sparse::kMaxGalaxies / 2;
  constexpr Index kMax = sparse::kMaxGalaxies * sparse::kMaxGalaxies * 255 * 255;
  constexpr Index kQuarter = kMax / 4;
  EXPECT_DOUBLE_EQ(sparse::ward_height(kQuarter, kHalf, 0, kHalf, 0), 255. * 255 * kHalf);
  // One part in 1e17 is left when the rest cancels.
  EXPECT_DOUBLE_EQ(sparse::ward_height(kQuarter, kHalf, kQuarter - 1, kHalf, kQuarter - 1),
                   1. / kHalf);
}

}  // namespace
}  // namespace vqmorph::test
