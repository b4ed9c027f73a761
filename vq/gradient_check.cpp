#include "vq/gradient_check.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "vq/outline.hpp"
#include "vq/test_examples.hpp"
#include "vq/training_step.hpp"

namespace vqmorph {
namespace {

double dot_of(std::span<const float> a, std::span<const float> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                               [](double x, double y) { return x * y; });
}

/// Half along the gradient that was found, where a wrong one shows most, and half at random.
std::vector<float> direction_for(const std::vector<float>& gradient, Random& random) {
  const double length = std::max(std::sqrt(dot_of(gradient, gradient)), 1e-30);
  std::vector<float> direction(gradient.size());
  std::ranges::transform(gradient, direction.begin(), [&](double slope) {
    return static_cast<float>(slope / length + 0.5 * random.normal() / std::sqrt(gradient.size()));
  });
  return direction;
}

class FiniteDifferences {
 public:
  FiniteDifferences(Backend& backend, const NetworkConfig& network, const TrainConfig& training,
                    bool teaching, std::uint64_t seed)
      : backend_(&backend),
        random_(seed),
        weights_(test_weights(network, random_)),
        step_(backend, network, training, weights_, Dtype::kF32, 0.1, teaching) {
    const Batch& batch = step_.trace.batch;
    const TestExamples examples(network, batch.rows, teaching, random_);
    std::vector<std::int32_t> rows(batch.rows);
    std::iota(rows.begin(), rows.end(), 0);
    batch.load(backend, examples, rows);
    step_.forward();
    step_.backward();
    gradients_ = step_.parameters.gradients();
    if (step_.trace.quantised && step_.trace.latents->learns) {
      handed_ = read_floats(backend, Tape::gradient_of(*step_.trace.latents));
    }
  }

  /// Of each array that learns.
  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (const Declaration& array : step_.tape.declared) {
      if (array.learns && part_with(array.name) != "quantiser") {
        all.push_back(array.name);
      }
    }
    return all;
  }

  /// Its ReLUs may all be shut.
  [[nodiscard]] bool has_gradient(const std::string& name) const {
    const std::vector<float>& gradient =
        std::ranges::find(gradients_, name, &NamedArray::name)->values;
    return dot_of(gradient, gradient) > 0;
  }

  /// Short steps are lost in rounding, and long ones cross kinks. A right gradient has a step
  /// between them at which it agrees.
  double error_of(const std::string& name) {
    constexpr double kRounding = 1e-5;  // As a share of the loss, with a wide margin.
    std::vector<float>& values = std::ranges::find(weights_, name, &NamedArray::name)->values;
    const std::vector<float> start = values;
    const std::vector<float>& gradient =
        std::ranges::find(gradients_, name, &NamedArray::name)->values;
    const std::vector<float> direction = direction_for(gradient, random_);
    // Before a normalisation a bias has almost no gradient, so it is judged beside its weights'.
    double length = std::sqrt(dot_of(gradient, gradient));
    for (const NamedArray& other : gradients_) {
      if (other.name == name.substr(0, name.rfind('.')) + ".weight") {
        length = std::max(length, 0.05 * std::sqrt(dot_of(other.values, other.values)));
      }
    }
    const auto loss_at = [&](double distance) {
      std::ranges::transform(start, direction, values.begin(), [=](double value, double along) {
        return static_cast<float>(value + distance * along);
      });
      return measure(part_with(name) == "encoder");
    };
    constexpr double kLongest = 0.1;
    double least = INFINITY;
    for (const double distance : {kLongest / 10, kLongest / 100, kLongest / 30, kLongest / 1000,
                                  kLongest, kLongest / 10'000}) {
      const auto [above, size] = loss_at(distance);
      const double found = (above - loss_at(-distance).first) / (2 * distance);
      const double error = std::abs(found - dot_of(gradient, direction)) /
                           std::max({length, kRounding * size / kLongest, 1e-30});
      least = std::isnan(error) ? least : std::min(least, error);
      if (least < kGradientTolerance / 10) {
        break;
      }
    }
    values = start;
    return least;
  }

 private:
  /// The loss or, for the encoder before a quantiser, what has the same gradient. Beside it is the
  /// size of the numbers in that sum, which sets its rounding.
  std::pair<double, double> measure(bool in_encoder) {
    step_.parameters.set_weights(weights_);
    step_.forward();
    double sum = 0;
    double size = 0;
    if (in_encoder && !handed_.empty()) {
      for (std::size_t i = 0;
           const double latent : read_floats(*backend_, step_.trace.latents->tensor)) {
        sum += latent * handed_[i];
        size += std::abs(latent * handed_[i++]);
      }
      return {sum, size};
    }
    for (const Term& term : step_.trace.objective.terms) {
      for (const double part : backend_->download(term.mean.sums)) {
        const double share = term.weight * term.scale * part / static_cast<double>(term.mean.count);
        sum += share;
        size += std::abs(share);
      }
    }
    return {sum, size};
  }

  Backend* backend_;
  Random random_;
  Weights weights_;
  TrainingStep step_;
  Weights gradients_;
  std::vector<float> handed_;
};

/// Some weights put a kink just where it spoils the differences. A wrong gradient is wrong for any.
std::vector<GradientError> check_use(Backend& backend, const NetworkConfig& network,
                                     const TrainConfig& training, bool teaching) {
  constexpr std::uint64_t kDraws = 5;
  std::vector<GradientError> errors;
  FiniteDifferences first(backend, network, training, teaching, 1);
  for (const std::string& name : first.names()) {
    errors.push_back({name, first.error_of(name)});
  }
  const auto doubtful = [](const GradientError& found) {
    return found.error > kGradientTolerance / 2;
  };
  for (std::uint64_t seed = 2; seed <= kDraws && std::ranges::any_of(errors, doubtful); ++seed) {
    FiniteDifferences other(backend, network, training, teaching, seed);
    for (GradientError& found : errors) {
      if (doubtful(found) && other.has_gradient(found.array)) {
        found.error = std::min(found.error, other.error_of(found.array));
      }
    }
  }
  return errors;
}

}  // namespace

std::vector<GradientError> check_gradients(Backend& backend, const NetworkConfig& network,
                                           TrainConfig training) {
  training.schedule = {.steps = 1, .batch = kMinBatch};
  std::vector<GradientError> errors;
  for (const bool teaching : {false, true}) {
    if (!teaching || network.taught()) {
      std::ranges::move(check_use(backend, network, training, teaching),
                        std::back_inserter(errors));
    }
  }
  return errors;
}

}  // namespace vqmorph
