#include "explore/discriminant.hpp"

#include <Eigen/Cholesky>
#include <cmath>

namespace vqmorph {
namespace {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

Vector vector_of(std::span<const float> row) {
  return Eigen::Map<const Eigen::VectorXf>(row.data(), std::ssize(row)).cast<double>();
}

/// A category's logit is scores x the inverse temperature, plus its prior's logarithm.
struct Boundaries {
  Matrix slopes;  ///< A column for each category.
  Vector offsets;
  Vector log_priors;
};

/// All that a fit needs of its examples.
struct Sums {
  Vector counts;
  Matrix firsts;  ///< A column for each category.
  Matrix seconds;

  void add(const Vector& example, Index category, double weight) {
    counts[category] += weight;
    firsts.col(category) += weight * example;
    seconds.noalias() += weight * example * example.transpose();
  }

  [[nodiscard]] Boundaries solve() const {
    // Each prior is worth so many examples.
    constexpr double kSphere = 80;
    constexpr double kZeroMean = 0.3;
    constexpr double kEqualShares = 2;
    constexpr double kHalfTheVariance = 4;
    const Matrix means = firsts * (counts.array() + kZeroMean).inverse().matrix().asDiagonal();
    Matrix covariance =
        seconds - firsts * counts.cwiseMax(1).cwiseInverse().asDiagonal() * firsts.transpose();
    const double freedom = counts.sum() - static_cast<double>((counts.array() > 0).count());
    const double variance =
        (covariance.trace() + kHalfTheVariance / 2) / (freedom + kHalfTheVariance);
    covariance.diagonal().array() += kSphere * variance / static_cast<double>(covariance.rows());
    covariance /= freedom + kSphere;
    const Matrix slopes = covariance.llt().solve(means);
    return {slopes, -slopes.cwiseProduct(means).colwise().sum().transpose() / 2,
            (counts.array() > 0).select((counts.array() + kEqualShares).log(), -1e3)};
  }
};

/// What a fit that lacked an example says of it.
struct Trial {
  Vector scores;
  Vector log_priors;
  Index label;

  [[nodiscard]] Vector logits(double sharpness) const { return sharpness * scores + log_priors; }
};

/// The inverse temperature to expect before any trial. The only example of a category stands for
/// its mean, and most of what sets it apart is then its own. `spare` counts the other examples.
double usual_sharpness(Index spare) {
  const auto count = static_cast<double>(spare);
  return 0.6 * (count + 1.2) / (count + 20);
}

/// The inverse temperature of greatest likelihood. As in Platt's method the labels are softened, or
/// a few that all came out right would promise certainty.
double fit_sharpness(std::span<const Trial> trials, double usual) {
  constexpr Index kEnough = 4000;
  const Index step = ceil_div(std::ssize(trials), kEnough);
  const double doubt = 1 / (static_cast<double>(trials.size()) + 2);
  std::pair<double, double> best{INFINITY, usual};
  for (int power = -60; power <= 15; ++power) {
    const double sharpness = usual * std::exp(0.08 * power);
    double loss = std::abs(0.08 * power) / 2;
    for (Index i = 0; i < std::ssize(trials); i += step) {
      const Trial& trial = trials[i];
      if (trial.log_priors[trial.label] < 0) {
        continue;  // It was the only one of its category.
      }
      const Vector logits = trial.logits(sharpness);
      const Vector odds = (logits.array() - logits.maxCoeff()).exp();
      const double right = std::clamp(odds[trial.label] / odds.sum(), 1e-4, 1 - 1e-9);
      loss -= (1 - doubt) * std::log(right) + doubt * std::log(1 - right);
    }
    best = std::min(best, {loss, sharpness});
  }
  return best.second;
}

}  // namespace

Discriminant Discriminant::fit(const Descriptors& examples, std::span<const Index> labels,
                               Index count) {
  constexpr Index kFolds = 100;
  const Index length = examples.length;
  Sums all{Vector::Zero(count), Matrix::Zero(length, count), Matrix::Zero(length, length)};
  for (Index i = 0; i < examples.rows(); ++i) {
    all.add(vector_of(examples.row(i)), labels[i], 1);
  }
  std::vector<Trial> trials(examples.rows());
  for (Index fold = 0; fold < std::min(kFolds, examples.rows()); ++fold) {
    Sums rest = all;
    for (Index i = fold; i < examples.rows(); i += kFolds) {
      rest.add(vector_of(examples.row(i)), labels[i], -1);
    }
    const auto [slopes, offsets, log_priors] = rest.solve();
    for (Index i = fold; i < examples.rows(); i += kFolds) {
      trials[i] = {slopes.transpose() * vector_of(examples.row(i)) + offsets, log_priors,
                   labels[i]};
    }
  }
  const double sharpness = fit_sharpness(trials, usual_sharpness(examples.rows() - count));
  Discriminant fitted{count};
  for (const Trial& trial : trials) {
    trial.logits(sharpness).maxCoeff(&fitted.held_out.emplace_back());
  }
  const auto [slopes, offsets, log_priors] = all.solve();
  Matrix weights(length + 1, count);
  weights.topRows(length) = sharpness * slopes;
  weights.row(length) = (sharpness * offsets + log_priors).transpose();
  fitted.weights.assign(weights.data(), weights.data() + weights.size());
  return fitted;
}

void Discriminant::predict(std::span<const float> descriptor,
                           std::span<float> probabilities) const {
  const float* own = weights.data();
  for (float& logit : probabilities) {
    logit =
        std::transform_reduce(descriptor.begin(), descriptor.end(), own, own[descriptor.size()]);
    own += descriptor.size() + 1;
  }
  const float highest = std::ranges::max(probabilities);
  float total = 0;
  for (float& value : probabilities) {
    value = std::exp(std::max(value - highest, -60.F));
    total += value;
  }
  for (float& value : probabilities) {
    value /= total;
  }
}

}  // namespace vqmorph
