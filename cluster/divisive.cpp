#include "cluster/divisive.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <utility>

#include "base/error.hpp"
#include "base/memory.hpp"
#include "cluster/anchor.hpp"
#include "cluster/centres.hpp"

namespace vqmorph {
namespace {

// When the method chooses the number of classes.
constexpr Index kMaxClasses = 50;
constexpr Index kSmallestClass = 10;
constexpr Index kSmallestShare = 200;  ///< One in this many.

constexpr Index kWhole = -1;

/// A class, and those that are in it without having shaped it.
struct Node {
  Members members;
  Members followers{};
};

/// All of the galaxies. If too few are trusted to make the classes, all are members.
Node root_of(Index rows, Index count, std::span<const Traits> traits) {
  const bool enough = std::ranges::count_if(traits, &Traits::trusted) >= std::max<Index>(count, 1);
  Node root;
  for (Index row = 0; row < rows; ++row) {
    (!enough || traits[row].trusted ? root.members : root.followers).push_back(row);
  }
  return root;
}

/// Of a galaxy at one of a hierarchy's splits, which has these weights.
SplitDecision decide(const Hierarchy& hierarchy, Index split, std::span<const float> weights,
                     std::span<const Code> code, const Traits* traits) {
  SplitDecision decision = hierarchy.anchored && split == 0 ? early_or_late((*traits)[Trait::kLate])
                                                            : evaluate_split(weights, code);
  if (!hierarchy.ceilings.empty()) {
    decision.support = std::min<double>(decision.support, hierarchy.ceilings[split]);
  }
  return decision;
}

/// Laplace's rule of succession. No sample is needed to place the split by p_late.
float ceiling_of(const Bisection& split, bool by_lateness) {
  const auto fewest = static_cast<float>(std::min(split.first.size(), split.second.size()));
  return by_lateness ? 1 : (fewest + 1) / (fewest + 2);
}

double first_confidence(const Traits* traits) {
  return traits == nullptr || traits->trusted ? 1 : 0;
}

const Traits* traits_of(std::span<const Traits> traits, Index row) {
  return traits.empty() ? nullptr : &traits[row];
}

/// The classes so far that can be bisected, best first: those whose sides are both large enough and
/// beat noise, then by gain, then by age.
class Candidates {
 public:
  Candidates(const OneHot& space, Index galaxies, std::span<const Traits> traits)
      : space_(&space),
        traits_(traits),
        smallest_(std::max(kSmallestClass, ceil_div(galaxies, kSmallestShare))) {}

  /// Consecutive nodes.
  void add(Index first_node, std::span<const Node> nodes) {
    std::vector<Bisection> found(nodes.size());
#pragma omp parallel for
    for (Index i = 0; i < std::ssize(nodes); ++i) {
      if (nodes[i].members.size() > 1) {
        found[i] = bisect(*space_, nodes[i].members);
      }
    }
    for (Index i = 0; i < std::ssize(nodes); ++i) {
      if (found[i].has_two_sides()) {
        const int rank = found[i].gain <= 0 ? 2 : int{lopsided(found[i]) || noise(found[i])};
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
      next[std::get<2>(key)] = {whole > 0 ? split.gain / whole : 0, lopsided(split), noise(split)};
    }
    return next;
  }

  std::pair<Index, Bisection> take() {
    auto best = queue_.extract(queue_.begin());
    return {std::get<2>(best.key()), std::move(best.mapped())};
  }

 private:
  using Key = std::tuple<int, double, Index>;

  [[nodiscard]] bool lopsided(const Bisection& split) const {
    return std::min(std::ssize(split.first), std::ssize(split.second)) < smallest_;
  }
  [[nodiscard]] bool noise(const Bisection& split) const {
    return !traits_.empty() && !beats_noise(split, traits_);
  }

  const OneHot* space_;
  std::span<const Traits> traits_;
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

std::vector<Placement> Hierarchy::place(const CodeMatrix& codes,
                                        std::span<const Traits> traits) const {
  if (anchored && std::ssize(traits) != codes.rows()) {
    fail("these classes need each galaxy's p_late");
  }
  const std::vector<Index> splits = this->splits();
  const std::vector<Index> clusters = numbers();
  const Index table = codes.positions * alphabet;
  std::vector<Placement> result(codes.rows());
#pragma omp parallel for
  for (Index row = 0; row < codes.rows(); ++row) {
    const Traits* own = traits_of(traits, row);
    result[row].confidence = first_confidence(own);
    Index node = 0;
    while (splits[node] != kWhole) {
      const SplitDecision decision =
          decide(*this, splits[node], std::span(weights).subspan(splits[node] * table, table),
                 codes.row(row), own);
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

DivisiveClusters cluster_divisively(const CodeMatrix& codes, Index count, const Observer& observer,
                                    std::span<const Traits> traits) {
  std::vector<Node> nodes{root_of(codes.rows(), count, traits)};
  const OneHot space(codes, nodes[0].members);
  const Index alphabet = space.alphabet();
  const bool only_noise = !traits.empty() && !varies_beyond_noise(nodes[0].members, traits);
  const Index most = count > 0 || only_noise ? std::max<Index>(count, 1) : kMaxClasses;
  const bool keep_votes = count * codes.positions * alphabet <= Centres::kMaxShares;
  DivisiveClusters result{{{}, {}, {codes.rows()}, alphabet, {}}, {}, {}};
  for (Index row = 0; row < codes.rows(); ++row) {
    result.confidences.push_back(first_confidence(traits_of(traits, row)));
  }
  Hierarchy& hierarchy = result.hierarchy;
  const double whole = space.scatter(nodes[0].members);
  Candidates candidates(space, std::ssize(nodes[0].members), traits);

  const auto make = [&](Index node, Bisection split) {
    const Index number = std::ssize(hierarchy.divided);
    if (!traits.empty()) {
      hierarchy.ceilings.push_back(ceiling_of(split, hierarchy.anchored && number == 0));
    }
    const auto decision = [&](Index row) {
      return decide(hierarchy, number, split.weights, codes.row(row), traits_of(traits, row));
    };
    const Node parent = std::exchange(nodes[node], {});
    std::array<Node, 2> sides{{{std::move(split.first)}, {std::move(split.second)}}};
    for (const Index row : parent.members) {
      result.confidences[row] *= decision(row).support;
    }
    for (const Index row : parent.followers) {
      sides.at(decision(row).second ? 1 : 0).followers.push_back(row);
    }
    hierarchy.divided.push_back(node);
    hierarchy.gains.push_back(whole > 0 ? split.gain / whole : 0);
    if (keep_votes) {
      hierarchy.weights.insert(hierarchy.weights.end(), split.weights.begin(), split.weights.end());
    }
    for (Node& side : sides) {
      hierarchy.sizes.push_back(std::ssize(side.members) + std::ssize(side.followers));
      nodes.push_back(std::move(side));
    }
  };
  if (!traits.empty() && most > 1) {
    Bisection split = split_by_lateness(space, nodes[0].members, traits);
    hierarchy.anchored = split.has_two_sides() && (count > 0 || beats_noise(split, traits));
    if (hierarchy.anchored) {
      make(0, std::move(split));
    }
  }
  for (Index fresh = 0;;) {
    const Index classes = std::ssize(hierarchy.divided) + 1;
    observer.report({"dividing", classes, count});
    candidates.add(fresh, std::span(nodes).subspan(fresh));
    fresh = std::ssize(nodes);
    if (classes == most || (count == 0 && !candidates.best_is_worth_more_than(kMinGain * whole))) {
      break;
    }
    auto [node, split] = candidates.take();
    make(node, std::move(split));
  }
  hierarchy.next = candidates.waiting(std::ssize(nodes), whole);
  hierarchy.next[0].noise = hierarchy.next[0].noise || only_noise;
  for (const Index leaf : hierarchy.leaves()) {
    Members& cluster = result.clusters.emplace_back(std::move(nodes[leaf].members));
    cluster.insert(cluster.end(), nodes[leaf].followers.begin(), nodes[leaf].followers.end());
  }
  return result;
}

}  // namespace vqmorph
