#include "cluster/divisive.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "base/error.hpp"
#include "base/memory.hpp"
#include "cluster/bisect.hpp"
#include "cluster/centres.hpp"

namespace vqmorph {
namespace {

// When the method chooses the number of classes.
constexpr Index kMaxClasses = 50;
constexpr Index kSmallestClass = 10;
constexpr Index kSmallestShare = 200;  ///< One in this many.

constexpr Index kWhole = -1;

/// The classes so far that can be bisected, best first: those whose sides are both large enough,
/// then by gain, then by age.
class Candidates {
 public:
  explicit Candidates(const OneHot& space)
      : space_(&space),
        smallest_(std::max(kSmallestClass, ceil_div(space.codes().rows(), kSmallestShare))) {}

  /// Consecutive nodes.
  void add(Index first_node, std::span<const Members> nodes) {
    std::vector<Bisection> found(nodes.size());
#pragma omp parallel for
    for (Index i = 0; i < std::ssize(nodes); ++i) {
      if (nodes[i].size() > 1) {
        found[i] = bisect(*space_, nodes[i]);
      }
    }
    for (Index i = 0; i < std::ssize(nodes); ++i) {
      if (const auto least = std::min(std::ssize(found[i].first), std::ssize(found[i].second));
          least > 0) {
        const int rank = found[i].gain <= 0 ? 2 : static_cast<int>(least < smallest_);
        queue_.emplace(Key{rank, -found[i].gain, first_node + i}, std::move(found[i]));
      }
    }
  }

  [[nodiscard]] bool best_is_worth_more_than(double gain) const {
    return !queue_.empty() && std::get<0>(queue_.begin()->first) == 0 &&
           queue_.begin()->second.gain > gain;
  }

  /// For each of `nodes`, with gains as shares of `whole`.
  [[nodiscard]] std::vector<NextSplit> waiting(Index nodes, double whole) const {
    std::vector<NextSplit> next(nodes);
    for (const auto& [key, split] : queue_) {
      next[std::get<2>(key)] = {whole > 0 ? split.gain / whole : 0, std::get<0>(key) != 0};
    }
    return next;
  }

  std::pair<Index, Bisection> take() {
    auto best = queue_.extract(queue_.begin());
    return {std::get<2>(best.key()), std::move(best.mapped())};
  }

 private:
  using Key = std::tuple<int, double, Index>;

  const OneHot* space_;
  Index smallest_;
  std::map<Key, Bisection> queue_;
};

}  // namespace

std::vector<Index> Hierarchy::splits() const {
  std::vector<Index> found(2 * divided.size() + 1, kWhole);
  for (Index split = 0; split < std::ssize(divided); ++split) {
    found[divided[split]] = split;
  }
  return found;
}

bool Hierarchy::is_tree() const {
  std::vector<bool> whole(1, true);
  for (const Index node : divided) {
    if (node < 0 || node >= std::ssize(whole) || !whole[node]) {
      return false;
    }
    whole[node] = false;
    whole.insert(whole.end(), 2, true);
  }
  return true;
}

std::vector<Index> Hierarchy::leaves() const {
  const std::vector<Index> splits = this->splits();
  std::vector<Index> found;
  for (std::vector<Index> pending{0}; !pending.empty();) {
    const Index node = pending.back();
    pending.pop_back();
    if (splits[node] == kWhole) {
      found.push_back(node);
    } else {
      pending.insert(pending.end(), {2 * splits[node] + 2, 2 * splits[node] + 1});
    }
  }
  return found;
}

std::vector<Index> Hierarchy::numbers() const {
  std::vector<Index> found(2 * divided.size() + 1);
  for (Index number = 0; const Index leaf : leaves()) {
    found[leaf] = ++number;
  }
  return found;
}

std::vector<std::string> Hierarchy::paths() const {
  std::vector<std::string> found;
  for (Index node : leaves()) {
    std::string& path = found.emplace_back();
    for (; node > 0; node = divided[(node - 1) / 2]) {
      path += node % 2 == 1 ? 'A' : 'B';
    }
    std::ranges::reverse(path);
  }
  return found;
}

std::vector<Placement> Hierarchy::place(const CodeMatrix& codes) const {
  const std::vector<Index> splits = this->splits();
  const std::vector<Index> clusters = numbers();
  const Index table = codes.positions * alphabet;
  std::vector<Placement> result(codes.rows());
#pragma omp parallel for
  for (Index row = 0; row < codes.rows(); ++row) {
    Index node = 0;
    while (splits[node] != kWhole) {
      const SplitDecision decision =
          evaluate_split(std::span(weights).subspan(splits[node] * table, table), codes.row(row));
      result[row].confidence *= decision.support;
      node = 2 * splits[node] + (decision.second ? 2 : 1);
    }
    result[row].cluster = clusters[node];
  }
  return result;
}

void require_room_to_divide(Index galaxies) {
  constexpr Index kMaxGalaxies = 16'000'000;  // Centres counts members in floats.
  constexpr double kBytesEach = 700;
  if (galaxies > kMaxGalaxies) {
    fail(
        "{} galaxies are over the limit of {} for the divisive method; cluster a sample, and "
        "assign the rest",
        galaxies, kMaxGalaxies);
  }
  require_memory(kBytesEach * static_cast<double>(galaxies),
                 fmt::format("the classes of {} galaxies", galaxies));
}

DivisiveClusters cluster_divisively(const CodeMatrix& codes, Index count,
                                    const Observer& observer) {
  const OneHot space(codes);
  const Index alphabet = space.alphabet();
  const Index most = count > 0 ? count : kMaxClasses;
  const bool keep_votes = count * codes.positions * alphabet <= Centres::kMaxShares;
  DivisiveClusters result{
      {{}, {}, {codes.rows()}, alphabet, {}}, {}, std::vector<double>(codes.rows(), 1)};
  Hierarchy& hierarchy = result.hierarchy;
  std::vector<Members> nodes{Members(codes.rows())};
  std::iota(nodes[0].begin(), nodes[0].end(), 0);
  const double whole = space.scatter(nodes[0]);
  Candidates candidates(space);

  for (Index classes = 1, fresh = 0;; ++classes) {
    observer.report({"dividing", classes, count});
    candidates.add(fresh, std::span(nodes).subspan(fresh));
    fresh = std::ssize(nodes);
    if (classes == most || (count == 0 && !candidates.best_is_worth_more_than(kMinGain * whole))) {
      break;
    }
    auto [node, split] = candidates.take();
    for (const Index row : std::exchange(nodes[node], {})) {
      result.confidences[row] *= evaluate_split(split.weights, codes.row(row)).support;
    }
    hierarchy.divided.push_back(node);
    hierarchy.gains.push_back(whole > 0 ? split.gain / whole : 0);
    hierarchy.sizes.insert(hierarchy.sizes.end(),
                           {std::ssize(split.first), std::ssize(split.second)});
    if (keep_votes) {
      hierarchy.weights.insert(hierarchy.weights.end(), split.weights.begin(), split.weights.end());
    }
    nodes.push_back(std::move(split.first));
    nodes.push_back(std::move(split.second));
  }
  hierarchy.next = candidates.waiting(std::ssize(nodes), whole);
  for (const Index leaf : hierarchy.leaves()) {
    result.clusters.push_back(std::move(nodes[leaf]));
  }
  return result;
}

}  // namespace vqmorph
