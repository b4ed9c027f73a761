#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "cluster/join.hpp"
#include "kernels/code_words.hpp"

namespace vqmorph::sparse {

/// A cluster is named by its first galaxy's row.
using Name = std::int32_t;

/// The order in which pairs of clusters merge: by height, and then by their names.
struct Rank {
  double height = 0;
  Name low = 0;
  Name high = 0;

  static Rank of(double height, Name a, Name b) { return {height, std::min(a, b), std::max(a, b)}; }
  auto operator<=>(const Rank&) const = default;
};

inline constexpr Rank kLastRank{std::numeric_limits<double>::infinity()};

/// The clusters so far, with their members' packed codes and the exact sums that give heights.
/// A sum is over ordered pairs of galaxies, of their mismatches, squared for Ward.
class Forest {
 public:
  /// Where a cluster of the past lies among the members of a present one.
  struct alignas(8) Place {
    Name cluster;
    std::int32_t offset;
  };

  Forest(const CodeMatrix& codes, bool ward);

  [[nodiscard]] bool ward() const { return ward_; }
  [[nodiscard]] const CodeWords& words() const { return words_; }
  [[nodiscard]] Index galaxies() const { return std::ssize(sizes_); }
  [[nodiscard]] Index clusters() const { return galaxies() - std::ssize(joins_); }
  [[nodiscard]] const std::vector<Join>& joins() const { return joins_; }

  /// Of the clusters that there are, in order.
  [[nodiscard]] std::vector<Name> names() const;

  /// 0 once it has been absorbed.
  [[nodiscard]] std::int32_t size(Name cluster) const { return sizes_[cluster]; }
  [[nodiscard]] std::int64_t own_sum(Name cluster) const { return own_sums_[cluster]; }
  /// Its sum with itself over its size squared.
  [[nodiscard]] float spread(Name cluster) const {
    const double size = sizes_[cluster];
    return static_cast<float>(static_cast<double>(own_sums_[cluster]) / (size * size));
  }
  /// The codes of `count` members from `offset`.
  [[nodiscard]] std::span<const std::uint64_t> members(Name cluster, Index offset,
                                                       Index count) const {
    return std::span(members_[cluster]).subspan(offset * words_.width(), count * words_.width());
  }

  /// Starts to fetch what `members` and `height` will read.
  void prefetch(Name cluster) const {
    __builtin_prefetch(&members_[cluster]);
    __builtin_prefetch(&own_sums_[cluster]);
  }

  /// In mismatches, squared for Ward, of two clusters with this sum between them.
  [[nodiscard]] double height(Name a, Name b, std::int64_t sum) const;

  Place find(Name cluster);
  /// Puts the members of the cluster with the higher name after those of the other.
  void merge(Name a, Name b, std::int64_t sum);

 private:
  bool ward_;
  CodeWords words_;
  std::vector<std::int32_t> sizes_;
  std::vector<std::int64_t> own_sums_;
  std::vector<std::vector<std::uint64_t>> members_;
  std::vector<Place> places_;
  std::vector<Join> joins_;
};

/// The squared height of a Ward merge. Its numerator is exact, so equal heights are equal doubles
/// wherever that fits 53 bits, and no difference of large numbers is rounded.
inline double ward_height(std::int64_t sum, Index a, std::int64_t own_a, Index b,
                          std::int64_t own_b) {
  __extension__ using Wide = __int128;
  const Wide numerator = 2 * Wide{sum} * a * b - Wide{own_a} * b * b - Wide{own_b} * a * a;
  const auto narrow = static_cast<std::int64_t>(numerator);  // Converts far faster.
  return (narrow == numerator ? static_cast<double>(narrow) : static_cast<double>(numerator)) /
         (static_cast<double>(a * b) * static_cast<double>(a + b));
}

inline double merge_height(bool ward, std::int64_t sum, Index a, std::int64_t own_a, Index b,
                           std::int64_t own_b) {
  if (a * b == 1) {
    return static_cast<double>(sum);
  }
  return ward ? ward_height(sum, a, own_a, b, own_b)
              : static_cast<double>(sum) / static_cast<double>(a * b);
}

inline double Forest::height(Name a, Name b, std::int64_t sum) const {
  return merge_height(ward_, sum, sizes_[a], own_sums_[a], sizes_[b], own_sums_[b]);
}

}  // namespace vqmorph::sparse
