#include "kernels/galaxy/sersic_table.hpp"

#include <Eigen/Cholesky>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>

namespace vqmorph::galaxy {
namespace {

constexpr int kParts = SersicTable::kParts;

/// The Gaussians' widths are at even steps of their logarithm, between ends that were chosen to
/// make the error least. Their fluxes match both the light within each radius and its slope.
std::array<SersicTable::Part, kParts> gaussians_for(double log_index) {
  constexpr int kRadii = 56;
  constexpr double kNearest = 0.02;
  constexpr double kFurthest = 40;
  constexpr double kWeightOfGrowth = 9;
  constexpr double kRidge = 1e-8;
  using Vector = Eigen::Array<double, kParts, 1>;
  const boost::math::policies::policy<boost::math::policies::promote_double<false>> in_doubles;
  const double index = std::exp(log_index);
  const double steepness = boost::math::gamma_p_inv(2 * index, 0.5, in_doubles);
  const Vector log_variances =
      2 * Vector::LinSpaced(-2.5 - 1.35 * log_index + 0.18 * log_index * log_index,
                            0.2 + 2.8 / (1 + std::exp(-2.4 * (log_index - 0.68))));
  Eigen::Matrix<double, kParts, kParts> normal =
      kRidge * Eigen::Matrix<double, kParts, kParts>::Identity();
  Eigen::Matrix<double, kParts, 1> target = Vector::Zero();
  const auto match = [&](const Vector& parts, double profile, double weight) {
    normal += weight * parts.matrix() * parts.matrix().transpose();
    target += weight * profile * parts.matrix();
  };
  for (int i = 0; i < kRadii; ++i) {
    const double radius = kNearest * std::pow(kFurthest / kNearest, i / (kRadii - 1.0));
    const double power = steepness * std::pow(radius, 1 / index);
    const Vector exponents = (radius * radius / 2 * (-log_variances).exp()).min(100);
    match(1 - (-exponents).exp(), boost::math::gamma_p(2 * index, power, in_doubles),
          kWeightOfGrowth);
    match(2 * exponents * (-exponents).exp(),
          boost::math::gamma_p_derivative(2 * index, power, in_doubles) * power / index, 1);
  }
  const Eigen::Matrix<double, kParts, 1> fluxes = normal.ldlt().solve(target);
  std::array<SersicTable::Part, kParts> parts{};
  for (int k = 0; k < kParts; ++k) {
    parts.at(k) = {static_cast<float>(fluxes[k]), static_cast<float>(log_variances[k])};
  }
  return parts;
}

}  // namespace

const SersicTable& sersic_table() {
  static const SersicTable kTable = [] {
    SersicTable table{};
    const double step = std::log(kMaxSersicIndex / kMinSersicIndex) / SersicTable::kSteps;
    for (double knot = -1; auto& parts : table.knots) {
      parts = gaussians_for(std::log(kMinSersicIndex) + step * knot++);
    }
    return table;
  }();
  return kTable;
}

}  // namespace vqmorph::galaxy
