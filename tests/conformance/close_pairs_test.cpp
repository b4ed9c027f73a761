#include <fmt/format.h>

#include <map>
#include <numeric>

#include "cluster/linkage.hpp"
#include "kernels/cpu/backend.hpp"
#include "kernels/cpu/pairs/kernels.hpp"
#include "kernels/packed_codes.hpp"
#include "tests/conformance/fixture.hpp"

namespace vqmorph::test {
namespace {

using Pair = std::pair<Index, Index>;

/// Clusters of codes, and their sums and heights from the definitions.
struct Clusters {
  Clusters(const std::vector<Index>& sizes, CodeMatrix members, bool squared)
      : ward(squared), codes(std::move(members)) {
    for (const Index size : sizes) {
      owners.insert(owners.end(), size, static_cast<std::int32_t>(starts.size() - 1));
      starts.push_back(static_cast<std::int32_t>(owners.size()));
    }
    for (Index c = 0; c < std::ssize(sizes); ++c) {
      spreads.push_back(static_cast<double>(sum(c, c)) / size(c) / size(c));
    }
  }

  [[nodiscard]] double size(Index c) const { return starts[c + 1] - starts[c]; }

  [[nodiscard]] std::int64_t sum(Index a, Index b) const {
    std::int64_t total = 0;
    for (Index i = starts[a]; i < starts[a + 1]; ++i) {
      for (Index j = starts[b]; j < starts[b + 1]; ++j) {
        const std::int64_t count = mismatches(codes, i, j);
        total += ward ? count * count : count;
      }
    }
    return total;
  }

  [[nodiscard]] double height(Index a, Index b) const {
    const double mean = static_cast<double>(sum(a, b)) / (size(a) * size(b));
    return ward ? size(a) * size(b) / (size(a) + size(b)) * (2 * mean - spreads[a] - spreads[b])
                : mean;
  }

  [[nodiscard]] ClusterRange range(Index first, Index last) const {
    return {first, last, starts[first], starts[last]};
  }

  bool ward;
  CodeMatrix codes;
  std::vector<std::int32_t> starts{0};
  std::vector<std::int32_t> owners;
  Numbers spreads;
};

/// Every pair within reach is there with its sum, and none that is clearly beyond it.
void expect_pairs(const Clusters& clusters, const ClosePairs& op, const Numbers& reaches,
                  std::span<const ClosePair> pairs) {
  std::map<Pair, std::int64_t> found;
  for (const ClosePair& pair : pairs) {
    found[{pair.row, pair.column}] = pair.sum;
  }
  ASSERT_EQ(found.size(), pairs.size());
  Index present = 0;
  Index absent = 0;
  for (Index a = op.rows.first; a < op.rows.last; ++a) {
    for (Index b = op.columns.first; b < std::min(a, op.columns.last); ++b) {
      const double share = op.ward ? clusters.size(a) / (clusters.size(a) + clusters.size(b)) : 0.5;
      const double reach = std::max(
          reaches[a], op.mutual ? reaches[b] : (1 - share) * reaches[a] + share * reaches[b]);
      const auto entry = found.find({a, b});
      if (entry == found.end()) {
        ASSERT_GT(clusters.height(a, b), reach) << a << ", " << b;
        ++absent;
      } else {
        ASSERT_LE(clusters.height(a, b), reach * 1.001) << a << ", " << b;
        ASSERT_EQ(entry->second, clusters.sum(a, b)) << a << ", " << b;
        ++present;
      }
    }
  }
  EXPECT_EQ(present, std::ssize(found));
  EXPECT_GT(std::min(present, absent), 0);
}

TEST_P(Conformance, ClosePairsAreThoseWithinReachWithTheirExactSums) {
  // Many singles, then clusters that share vectors unevenly, fill them, and straddle blocks.
  std::vector<Index> sizes(530, 1);
  sizes.insert(sizes.end(), {3, 1, 140, 2, 7, 530, 1, 1, 65, 4, 90, 1, 2});
  for (unsigned choice = 0; choice < 4; ++choice) {
    const Index galaxies = std::reduce(sizes.begin(), sizes.end());
    const Clusters clusters(sizes,
                            choice == 2 ? random_codes(galaxies, 70, 5, random())
                                        : random_codes(galaxies, 64, 16, random()),
                            choice % 2 == 0);
    const PackedCodes packed(backend(), clusters.codes);
    Numbers reaches;
    for (Index c = 0; c < std::ssize(sizes); ++c) {
      reaches.push_back(clusters.height(c, (c + 1) % 500));  // Some pairs lie right on it.
    }
    ClosePairs op{packed.planes(),
                  clusters.ward,
                  input(clusters.starts),
                  input(clusters.owners),
                  floats(clusters.spreads),
                  floats(reaches),
                  choice % 3 == 0,
                  clusters.range(emulated() ? 510 : 300, std::ssize(sizes)),
                  clusters.range(5, std::ssize(sizes) - 2),
                  output<ClosePair>(120'000),
                  output<std::uint32_t>(1)};
    SCOPED_TRACE(fmt::format("ward {}, mutual {}", op.ward, op.mutual));
    backend().run(op);
    const Index count = read(op.count).front();
    expect_pairs(clusters, op, reaches, read(op.pairs.slice(0, count)));

    op.pairs = output<ClosePair>(10);
    backend().run(op);
    EXPECT_EQ(read(op.count).front(), count);
  }
}

/// Four families, whose members are from identical to unrelated.
CodeMatrix family_codes(const std::vector<Index>& sizes, Index positions, Index codebook,
                        Random& random) {
  CodeMatrix codes{positions, {}};
  for (const Index size : sizes) {
    const Index family = random.below(4);
    const double change = static_cast<double>(random.below(4)) / 3;
    for (Index i = 0; i < size * positions; ++i) {
      codes.values.push_back(random.uniform() < change ? random.below(codebook)
                                                       : (family + i % positions) % codebook);
    }
  }
  return codes;
}

TEST(ClosePairsOnTheCpu, EveryScanOfEveryInstructionSetFindsThem) {
  Random random(5);
  const std::unique_ptr<Backend> backend = make_cpu_backend();
  for (const auto& [positions, codebook, ward, large] :
       {std::tuple(64, 16, true, 63), {64, 16, false, 95}, {37, 3, true, 95}, {70, 20, true, 9}}) {
    // More singles than a block of slices, and the sizes at which a histogram's bytes are fullest.
    std::vector<Index> sizes(560, 1);
    for (const Index size : {2, 3, 15}) {
      sizes.insert(sizes.end(), 40, size);
    }
    sizes.insert(sizes.end(), {16, large, 96, 130});
    random.shuffle(sizes);
    const Clusters clusters(sizes, family_codes(sizes, positions, codebook, random), ward);
    const Index count = std::ssize(sizes);
    Numbers reaches;
    for (Index c = 0; c < count; ++c) {
      reaches.push_back(std::max(clusters.height(c, random.below(count)), 0.));
    }
    const PackedCodes packed(*backend, clusters.codes);
    Arena arena(*backend);
    const auto floats = [&](const Numbers& numbers) {
      return arena.copy_of(std::vector<float>(numbers.begin(), numbers.end()));
    };
    const ClosePairs op{packed.planes(),
                        ward,
                        arena.copy_of(clusters.starts),
                        arena.copy_of(clusters.owners),
                        floats(clusters.spreads),
                        floats(reaches),
                        positions == 64,
                        clusters.range(200, count),
                        clusters.range(0, count),
                        arena.zeros<ClosePair>(count * count),
                        arena.zeros<std::uint32_t>(1)};
    for (const cpu::PairKernel& kernel : cpu::pair_kernels()) {
      SCOPED_TRACE(fmt::format("{}, {} positions, ward {}", kernel.name, positions, ward));
      cpu::plan(op, kernel)();
      expect_pairs(clusters, op, reaches, std::span(op.pairs.data, *op.count.data));
    }
  }
}

TEST_P(Conformance, ATreeIsTheSameOnEveryBackEnd) {
  const CodeMatrix codes = random_codes(emulated() ? 90 : 3000, 12, 3, random());
  for (const Linkage method : {Linkage::kWard, Linkage::kAverage, Linkage::kSingle}) {
    EXPECT_TRUE(link(backend(), codes, method, {.neighbours = 2}).merges ==
                link(*make_cpu_backend(), codes, method).merges);
  }
}

}  // namespace
}  // namespace vqmorph::test
