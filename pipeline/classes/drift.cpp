#include "pipeline/classes/drift.hpp"

#include <cmath>
#include <numeric>

#include "base/flags.hpp"

namespace vqmorph {
namespace {

constexpr double kFar = 0.99;
constexpr double kSigmas = 3;

/// Whether `count` of `total` is more than `share` of them, by more than chance would make it.
bool exceeds(Index count, Index total, double share) {
  const auto n = static_cast<double>(total);
  return static_cast<double>(count) > n * share + kSigmas * std::sqrt(n * share * (1 - share));
}

double total_of(const io::Integers& sizes) { return std::reduce(sizes.begin(), sizes.end(), 0.0); }

/// The share of galaxies that would have to change class to make the two mixes equal (their total
/// variation distance), and about how much of that sampling alone would give.
std::pair<double, double> compare_mixes(const io::Integers& before, const io::Integers& now) {
  const double n_before = total_of(before);
  const double n_now = total_of(now);
  double distance = 0;
  double chance = 0;
  for (std::size_t c = 0; c < before.size(); ++c) {
    const double share = static_cast<double>(before[c]) / n_before;
    distance += std::abs(share - static_cast<double>(now[c]) / n_now) / 2;
    chance += 0.4 * std::sqrt(share * (1 - share) * (1 / n_before + 1 / n_now));
  }
  return {distance, chance};
}

}  // namespace

DriftCheck::DriftCheck(const Classifier& classifier)
    : before_(classifier.sizes), now_(classifier.centres ? classifier.centres->classes : 0) {}

void DriftCheck::add(const io::Table& assigned) {
  for (const Index cluster : *io::find_cells<io::Integers>(assigned, "cluster")) {
    ++now_.at(cluster - 1);
  }
  far_ += std::ranges::count_if(*io::find_cells<io::Reals>(assigned, "outlier"),
                                [](double outlier) { return outlier > kFar; });
  if (const auto* flags = io::find_cells<io::Integers>(assigned, "flags")) {
    untrusted_ += std::ranges::count_if(*flags, [](Flags all) { return (all & kUntrusted) != 0; });
  }
}

void DriftCheck::warn(const Observer& observer) const {
  constexpr double kMaxShift = 0.15;
  constexpr double kMaxUntrusted = 0.15;
  const double total = total_of(now_);
  const auto count = static_cast<Index>(total);
  const auto percent = [&](Index some) { return 100 * static_cast<double>(some) / total; };
  // A class's own members drew its centre to them, so of a small class more newcomers are far.
  const double usually_far = std::min(
      0.1 + (before_.empty() ? 0 : 8 * static_cast<double>(before_.size()) / total_of(before_)),
      1.0);
  if (exceeds(far_, count, usually_far)) {
    observer.warn(
        "these galaxies are unlike those that made the classes: {:.0f}% are further from "
        "their class's centre than {:.0f}% of its own members; consider clustering them afresh",
        percent(far_), 100 * kFar);
  }
  if (!before_.empty()) {
    if (const auto [distance, chance] = compare_mixes(before_, now_);
        distance > kMaxShift + 1.5 * chance) {
      observer.warn(
          "these galaxies are unlike those that made the classes: {:.0f}% would have to "
          "change class to give the same mix; a survey's depth and seeing can do that, as well as "
          "its galaxies",
          100 * distance);
    }
  }
  if (exceeds(untrusted_, count, kMaxUntrusted)) {
    observer.warn("{:.0f}% of these galaxies have flag {}, so their classes cannot be trusted",
                  percent(untrusted_), kUntrusted);
  }
}

}  // namespace vqmorph
