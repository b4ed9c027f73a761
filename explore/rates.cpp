#include "explore/rates.hpp"

#include <Eigen/Cholesky>
#include <numeric>

namespace vqmorph {
namespace {

double logistic(double x) { return 1 / (1 + std::exp(-x)); }

}  // namespace

Rates::Terms Rates::terms_of(const Traits& galaxy, double resolution_shift) const {
  const TraitColumn& column = column_of(Trait::kResolution);
  const double sharp =
      4 * (galaxy[Trait::kResolution] + resolution_shift / (column.high - column.low) - 0.5);
  const double deep = 4 * (galaxy[Trait::kDepth] - 0.5);
  const auto if_in_disc = [&](Trait trait) { return feature_.in_disc ? galaxy[trait] : 0; };
  return {1,
          sharp,
          deep,
          sharp * sharp,
          sharp * deep,
          deep * deep,
          if_in_disc(Trait::kEdgeOn),
          if_in_disc(Trait::kLate)};
}

Rates::Rates(const Feature& feature, std::span<const Traits> said, std::span<const Traits> truths)
    : feature_(feature) {
  constexpr int kRounds = 12;
  using Vector = Eigen::Vector<double, kTerms>;
  using Matrix = Eigen::Matrix<double, kTerms, kTerms>;
  for (const bool present : {false, true}) {
    Eigen::Map<Vector> weights(weights_.at(present ? 1 : 0).data());
    // Newton's method, with a unit Gaussian prior on each weight.
    for (int round = 0; round < kRounds; ++round) {
      Matrix curvature = Matrix::Identity();
      Vector slope = -weights;
      for (std::size_t i = 0; i < said.size(); ++i) {
        if (!std::isnan(truths[i][feature.trait]) && truths[i].has(feature.trait) == present) {
          const Vector terms(terms_of(said[i], 0).data());
          const double rate = logistic(weights.dot(terms));
          slope += ((said[i].has(feature.trait) ? 1 : 0) - rate) * terms;
          curvature += rate * (1 - rate) * terms * terms.transpose();
        }
      }
      weights += curvature.ldlt().solve(slope);
    }
    weights = (1000 * weights).array().round() / 1000;
  }
}

Rates::Rates(const Feature& feature, const Json& record) : feature_(feature) {
  try {
    weights_ = record.at(feature.name);
  } catch (const Json::exception&) {
    fail("the model's rates for {} are damaged", feature.name);
  }
}

Json Rates::record() const { return {{feature_.name, weights_}}; }

Rates::Pair Rates::of(const Traits& galaxy, const Shift& shift) const {
  const Terms terms = terms_of(galaxy, shift.resolution);
  const auto rate = [&](const Terms& weights, double offset) {
    return logistic(std::inner_product(terms.begin(), terms.end(), weights.begin(), offset));
  };
  return {rate(weights_[1], shift.present), rate(weights_[0], shift.absent)};
}

}  // namespace vqmorph
