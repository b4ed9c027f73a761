#include "cluster/dominance.hpp"

#include <algorithm>
#include <cmath>

namespace vqmorph {
namespace {

constexpr std::size_t kLenticular = 1;
constexpr std::size_t kLateSpiral = 3;

/// Doubles, so that a fraction of nothing is NaN.
struct Tally {
  double listed = 0;
  double early = 0;
  double late = 0;
  double typed = 0;
  double ttype_sum = 0;
  std::array<double, kTypeNames.size()> types{};
  double barred = 0;
  double unbarred = 0;

  void add(const Label& label) {
    ++listed;
    if (const auto found = is_late(label)) {
      ++(*found ? late : early);
    }
    if (const auto type = type_of(label)) {
      ++typed;
      ++types.at(*type);
      ttype_sum += label.ttype.value_or(0);
      if (label.bar && *type >= kLenticular && *type <= kLateSpiral) {
        ++(*label.bar ? barred : unbarred);
      }
    }
  }
};

}  // namespace

std::optional<std::size_t> type_of(const Label& label) {
  constexpr std::array<double, kTypeNames.size()> kLastOfType{-4, 0, 4, 9, 10};
  const double rounded = std::round(label.ttype.value_or(99));
  // Catalogues mark unknown and peculiar galaxies with numbers such as -99, 11 and 99.
  if (rounded < -6 || rounded > kLastOfType.back()) {
    return std::nullopt;
  }
  return std::ranges::lower_bound(kLastOfType, rounded) - kLastOfType.begin();
}

std::optional<bool> is_late(const Label& label) {
  const auto type = type_of(label);
  return label.late.has_value() || !type ? label.late : *type > kLenticular;
}

std::string ClusterProfile::types() const {
  std::string text;
  for (std::size_t type = 0; type < kTypeNames.size(); ++type) {
    if (dominance.at(type) > 1) {
      text += text.empty() ? "" : "/";
      text += kTypeNames.at(type);
    }
  }
  return text;
}

std::string ClusterProfile::bar() const {
  if (std::isnan(barred_dominance)) {
    return "";
  }
  if (barred_dominance < 1) {
    return "none";
  }
  return unbarred_dominance >= 1 ? "weak" : "strong";
}

std::vector<ClusterProfile> profile_clusters(std::span<const Index> cluster, Index count,
                                             const Labels& labels) {
  std::vector<ClusterProfile> profiles(count);
  for (const Index number : cluster) {
    ++profiles[number - 1].size;
  }
  std::vector<Tally> tallies(count);
  Tally all;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (const auto& label = labels[i]) {
      tallies[cluster[i] - 1].add(*label);
      all.add(*label);
    }
  }
  for (Index c = 0; c < count; ++c) {
    const Tally& here = tallies[c];
    // One division of exact products, so that equal fractions give exactly 1.
    const auto dominance = [&](double in_cluster, double in_all) {
      return (in_cluster * all.listed) / (in_all * here.listed);
    };
    ClusterProfile& profile = profiles[c];
    profile.labelled = static_cast<Index>(here.listed);
    profile.late_fraction = here.late / (here.early + here.late);
    profile.mean_ttype = here.ttype_sum / here.typed;
    std::ranges::transform(here.types, all.types, profile.dominance.begin(), dominance);
    profile.barred_fraction = here.barred / (here.barred + here.unbarred);
    profile.barred_dominance = dominance(here.barred, all.barred);
    profile.unbarred_dominance = dominance(here.unbarred, all.unbarred);
  }
  return profiles;
}

}  // namespace vqmorph
