#include "cluster/stability.hpp"

#include <algorithm>
#include <map>

#include "base/random.hpp"

namespace vqmorph {
namespace {

constexpr int kTrials = 3;

/// The counts of two partitions, apart and together.
struct Contingency {
  Contingency(std::span<const Index> a, std::span<const Index> b) {
    for (std::size_t i = 0; i < a.size(); ++i) {
      ++first[a[i]];
      ++second[b[i]];
      ++both[{a[i], b[i]}];
    }
  }
  std::map<Index, double> first;
  std::map<Index, double> second;
  std::map<std::pair<Index, Index>, double> both;
};

double pairs_within(const auto& counts) {
  double pairs = 0;
  for (const auto& [group, count] : counts) {
    pairs += count * (count - 1) / 2;
  }
  return pairs;
}

/// Which side of the tree's first division each of these classes is on.
std::vector<Index> sides_of(std::vector<Index> clusters, const std::vector<TreeNode>& tree) {
  const Index last_on_left = tree.size() > 1 ? tree[1].classes : 1;
  for (Index& cluster : clusters) {
    cluster = cluster > last_on_left ? 1 : 0;
  }
  return clusters;
}

}  // namespace

Members sample_rows(const std::vector<std::string>& ids, Index count, std::uint64_t seed) {
  std::vector<std::pair<std::uint64_t, Index>> keys;
  keys.reserve(ids.size());
  for (const std::string& id : ids) {
    keys.emplace_back(hash_combine(seed, id), keys.size());
  }
  count = std::min(count, std::ssize(keys));
  std::ranges::nth_element(keys, keys.begin() + count);
  Members rows(count);
  std::transform(keys.begin(), keys.begin() + count, rows.begin(),
                 [](const auto& key) { return key.second; });
  std::ranges::sort(rows);
  return rows;
}

double adjusted_rand_index(std::span<const Index> a, std::span<const Index> b) {
  const Contingency counts(a, b);
  const double in_a = pairs_within(counts.first);
  const double in_b = pairs_within(counts.second);
  const auto n = static_cast<double>(a.size());
  const double chance = in_a * in_b / std::max(n * (n - 1) / 2, 1.0);
  const double most = (in_a + in_b) / 2;
  return most == chance ? 1 : (pairs_within(counts.both) - chance) / (most - chance);
}

std::vector<double> best_jaccards(std::span<const Index> a, Index count, std::span<const Index> b) {
  const Contingency counts(a, b);
  std::vector<double> best(count, NAN);
  for (const auto& [pair, shared] : counts.both) {
    const double either = counts.first.at(pair.first) + counts.second.at(pair.second) - shared;
    best[pair.first - 1] = std::fmax(best[pair.first - 1], shared / either);
  }
  return best;
}

Stability::Trial compare_classes(const std::vector<Index>& before, const ClassTree& tree_before,
                                 const std::vector<Index>& after, const ClassTree& tree_after) {
  return {std::ssize(before), tree_after.front().classes,
          adjusted_rand_index(sides_of(before, tree_before), sides_of(after, tree_after)),
          adjusted_rand_index(before, after)};
}

Stability test_stability(Backend& backend, const std::vector<std::string>& ids,
                         const CodeMatrix& codes, const CodeMatrix& rotated,
                         const Partition& classes, const ClusterOptions& options,
                         std::uint64_t seed, const Observer& observer,
                         std::span<const Traits> traits) {
  // The cap grows with the sample, so that the check stays a small part of a linkage's time.
  const Index size =
      std::min(4 * codes.rows() / 5, std::clamp<Index>(codes.rows() / 20, 4000, 20000));
  ClusterOptions again = options;
  again.clusters = options.method->threshold ? 0 : classes.count;
  Observer silent = observer;
  silent.on_progress = Observer().on_progress;
  silent.on_note = Observer().on_note;
  Stability result{{}, std::vector<double>(classes.count)};
  std::vector<double> seen(classes.count);
  for (int trial = 0; trial < kTrials && size >= 2 * classes.count; ++trial) {
    const Members rows = sample_rows(ids, size, hash_combine(seed, trial));
    std::vector<std::string> names;
    std::vector<Index> before;
    for (const Index row : rows) {
      names.push_back(ids[row]);
      before.push_back(classes.cluster[row]);
    }
    const Partition after =
        partition_galaxies(backend, names, codes.select(rows),
                           options.method->needs_rotated ? rotated.select(rows) : CodeMatrix(),
                           again, silent, select_traits(traits, rows));
    result.trials.push_back(compare_classes(before, classes.tree, after.cluster, after.tree));
    for (Index c = 0; const double overlap : best_jaccards(before, classes.count, after.cluster)) {
      result.jaccards[c] += std::isnan(overlap) ? 0 : overlap;
      seen[c++] += std::isnan(overlap) ? 0 : 1;
    }
  }
  std::ranges::transform(result.jaccards, seen, result.jaccards.begin(), std::divides());
  return result;
}

}  // namespace vqmorph
