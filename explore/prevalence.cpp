#include "explore/prevalence.hpp"

namespace vqmorph {
namespace {

constexpr double kDoubtOfResolution = 0.03;  ///< In log10.
/// The same, one way: a sample's bars, rings or arms may be smaller than those that gave the rates.
constexpr double kDoubtOfLength = 0.07;
/// Likewise in log odds: real early spirals look earlier than simulated ones.
constexpr double kDoubtOfLateness = 0.8;
/// Between these sensitivities the interval opens to the whole range.
constexpr double kHopeless = 0.08;
constexpr double kDoubtful = 0.25;
/// Of the share of a user's negatives that the simulations would call positive, and the reverse.
constexpr double kDoubtOfLabels = 0.25;
constexpr double kSigmasOfInterval = 1.96;
constexpr double kLeastSensitivity = 1e-3;

double squared(double x) { return x * x; }

}  // namespace

Prevalence::Prevalence(const Feature& feature, const Rates& rates, std::span<const Traits> galaxies,
                       std::span<const double> labels)
    : trait_(feature.trait), rates_(rates), galaxies_(galaxies), calibrations_(1) {
  for (const auto& [resolution, present, absent] : {Rates::Shift{.resolution = kDoubtOfResolution},
                                                    {.present = feature.doubt},
                                                    {.absent = feature.doubt}}) {
    calibrations_.push_back({{resolution, present, absent}});
    calibrations_.push_back({{-resolution, -present, -absent}});
  }
  calibrations_.push_back({{.resolution = feature.in_disc ? -kDoubtOfLength : 0,
                            .present = trait_ == Trait::kLate ? -kDoubtOfLateness : 0}});
  std::array<std::vector<Index>, 2> labelled;
  for (Index row = 0; row < std::ssize(labels); ++row) {
    if (galaxies[row].trusted && !std::isnan(labels[row])) {
      labelled.at(labels[row] >= 0.5 ? 1 : 0).push_back(row);
    }
  }
  if (labelled[0].empty() && labelled[1].empty()) {
    return;
  }
  for (Calibration& own : calibrations_) {
    for (const auto& [side, rows] :
         {std::pair(&own.without, &labelled.front()), {&own.with, &labelled.back()}}) {
      side->variance = squared(kDoubtOfLabels);
      if (!rows->empty()) {
        const Estimate found = corrected(*rows, own.shift);
        const double weight = side->variance / (side->variance + found.variance);
        *side = {std::lerp(side->value, found.value, weight), weight * found.variance};
      }
    }
  }
}

Prevalence::Estimate Prevalence::corrected(std::span<const Index> rows,
                                           const Rates::Shift& shift) const {
  double excess = 0;
  double span = 0;
  std::array<double, 3> products{};
  for (const Index row : rows) {
    const auto [present, absent] = rates_.of(galaxies_[row], shift);
    const double own_excess = (galaxies_[row].has(trait_) ? 1 : 0) - absent;
    const double own_span = present - absent;
    excess += own_excess;
    span += own_span;
    products = {products[0] + squared(own_excess), products[1] + own_excess * own_span,
                products[2] + squared(own_span)};
  }
  const auto count = static_cast<double>(rows.size());
  span = std::max(span, kLeastSensitivity * count);
  const double value = excess / span;
  // A few galaxies that all agree have no scatter, and yet prove little.
  constexpr double kUnseen = 1.5;
  const double scatter = products[0] - 2 * value * products[1] + squared(value) * products[2];
  return {value, (scatter + kUnseen) / squared(span), span / count};
}

Prevalence::Estimate Prevalence::calibrated(std::span<const Index> rows,
                                            const Calibration& by) const {
  const Estimate plain = corrected(rows, by.shift);
  const double gap = std::max(by.with.value - by.without.value, kLeastSensitivity);
  const double value = (plain.value - by.without.value) / gap;
  return {value,
          (plain.variance + squared(1 - value) * by.without.variance +
           squared(value) * by.with.variance) /
              squared(gap),
          plain.sensitivity * gap};
}

Share Prevalence::among(std::span<const Index> rows, Index unknown) const {
  if (rows.empty()) {
    return {};
  }
  std::vector<Estimate> all(calibrations_.size());
#pragma omp parallel for if (rows.size() > 1000)
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i] = calibrated(rows, calibrations_[i]);
  }
  double variance = all[0].variance;
  for (std::size_t i = 1; i + 1 < all.size(); i += 2) {
    variance += squared((all[i].value - all[i + 1].value) / 2);
  }
  const double fraction = std::clamp(all[0].value, 0.0, 1.0);
  const double down = kSigmasOfInterval * std::sqrt(variance);
  const double up = std::hypot(down, kSigmasOfInterval * (all.back().value - all[0].value));
  const double missing =
      std::max(static_cast<double>(unknown) / static_cast<double>(unknown + std::ssize(rows)),
               std::min((kDoubtful - all[0].sensitivity) / (kDoubtful - kHopeless), 1.0));
  return {fraction, std::lerp(std::max(fraction - down, 0.0), 0.0, missing),
          std::lerp(std::min(fraction + up, 1.0), 1.0, missing), all[0].sensitivity};
}

}  // namespace vqmorph
