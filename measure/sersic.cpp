#include "measure/sersic.hpp"

#include <Eigen/Cholesky>
#include <array>
#include <numeric>

#include "prep/filters.hpp"

namespace vqmorph {
namespace {

/// A larger galaxy is binned down to this.
constexpr Index kMaxSide = 48;
/// Surveys sample their seeing with two to four pixels. With more freedom, a thin and cuspy
/// profile, blurred, would pass for any inclined disc.
constexpr double kWidestFittedSeeing = 3.5;
/// The error of a bright pixel, as a share of it. It stands in for photon noise, whose gain is
/// unknown.
constexpr float kModelError = 0.01F;
/// In the noise of a pixel. With more freedom the sky would trade with the wings.
constexpr double kSkyError = 0.3;

/// The shape's two terms are 0 for a circle, where an angle would be undefined. The blur is the
/// seeing's variance.
enum Term : std::uint8_t {
  kLogRadius,
  kLogIndex,
  kX,
  kY,
  kPlus,
  kCross,
  kLogLevel,
  kSky,
  kBlur,
  kTerms
};
using Vector = Eigen::Matrix<double, kTerms, 1>;
using Matrix = Eigen::Matrix<double, kTerms, kTerms>;

/// The profile at equal steps of the root of the radius, which resolves its cusp.
class Profile {
 public:
  Profile(const Vector& terms, double reach)
      : per_root_(static_cast<float>(kSteps / std::sqrt(reach))) {
    const double index = std::exp(terms[kLogIndex]);
    const double b = 2 * index - 1. / 3 + 4 / (405 * index);
    for (int i = 0; i <= kSteps + 1; ++i) {
      const double log_radius = 2 * std::log((i + 1e-3) / per_root_) - terms[kLogRadius];
      values_.at(i) =
          static_cast<float>(std::exp(terms[kLogLevel] - b * (std::exp(log_radius / index) - 1)));
    }
  }

  [[nodiscard]] float at(float squared_radius) const {
    const float place = std::min<float>(std::sqrt(std::sqrt(squared_radius)) * per_root_, kSteps);
    const auto i = static_cast<int>(place);
    return values_[i] + (place - static_cast<float>(i)) * (values_[i + 1] - values_[i]);
  }

 private:
  static constexpr int kSteps = 96;
  float per_root_;
  std::array<float, kSteps + 2> values_{};
};

std::vector<float> blur_taps(double variance) {
  const int reach = 1 + static_cast<int>(3 * std::sqrt(variance));
  std::vector<float> taps(2 * reach + 1);
  for (int offset = 0; offset <= reach; ++offset) {
    taps[reach - offset] = taps[reach + offset] =
        static_cast<float>(std::exp(-0.5 * offset * offset / variance));
  }
  const float total = std::reduce(taps.begin(), taps.end());
  for (float& tap : taps) {
    tap /= total;
  }
  return taps;
}

class Fit {
 public:
  Fit(Image data, double noise) : data_(std::move(data)), weights_(data_) {
    for (float& pixel : data_.pixels) {
      pixel = std::isfinite(pixel) ? pixel : 0;
    }
    const Image smooth = smoothed(data_);
    for (std::size_t i = 0; i < smooth.pixels.size(); ++i) {
      const float error = std::hypot(static_cast<float>(noise), kModelError * smooth.pixels[i]);
      weights_.pixels[i] = std::isfinite(weights_.pixels[i]) ? 1 / error : 0;
    }
  }

  /// The model less the data, over the errors.
  [[nodiscard]] std::vector<float> residuals(const Vector& terms) const {
    std::vector<float> values = model(terms).pixels;
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] =
          (values[i] + static_cast<float>(terms[kSky]) - data_.pixels[i]) * weights_.pixels[i];
    }
    return values;
  }

  /// The level of the profile that fits best, with the other terms as they are.
  [[nodiscard]] double best_log_level(const Vector& terms) const {
    const Image unit = model(terms);
    double along = 0;
    double length = 0;
    for (std::size_t i = 0; i < unit.pixels.size(); ++i) {
      const double weight = std::pow(weights_.pixels[i], 2);
      along += weight * unit.pixels[i] * data_.pixels[i];
      length += weight * unit.pixels[i] * unit.pixels[i];
    }
    return terms[kLogLevel] + std::log(along / length);
  }

 private:
  [[nodiscard]] Image model(const Vector& terms) const {
    const Profile profile(terms, 2 * static_cast<double>(data_.width));
    // The squared radius is a dx^2 + 2 b dx dy + c dy^2, with a determinant of 1.
    const double mean = std::hypot(1.0, terms[kPlus], terms[kCross]);
    const auto a = static_cast<float>(mean - terms[kPlus]);
    const auto b = static_cast<float>(-terms[kCross]);
    const auto c = static_cast<float>(mean + terms[kPlus]);
    const auto over_pixel = [&](Index y, Index x, int parts) {
      const float step = 1 / static_cast<float>(parts);
      const float left = static_cast<float>(static_cast<double>(x) - terms[kX]) + (step - 1) / 2;
      const float top = static_cast<float>(static_cast<double>(y) - terms[kY]) + (step - 1) / 2;
      float sum = 0;
      for (int row = 0; row < parts; ++row) {
        for (int column = 0; column < parts; ++column) {
          const float dx = left + step * static_cast<float>(column);
          const float dy = top + step * static_cast<float>(row);
          // A sample stands for its whole part, so it must never land on the cusp itself.
          sum += profile.at(a * dx * dx + 2 * b * dx * dy + c * dy * dy + step * step / 24);
        }
      }
      return sum * step * step;
    };
    Image image(data_.height, data_.width);
    for (Index y = 0; y < image.height; ++y) {
      for (Index x = 0; x < image.width; ++x) {
        const Index away = std::max(std::abs(y - image.height / 2), std::abs(x - image.width / 2));
        image.at(y, x) = away > 3 ? over_pixel(y, x, 1) : over_pixel(y, x, away > 1 ? 2 : 5);
      }
    }
    return filtered(image, blur_taps(terms[kBlur]));
  }

  Image data_;
  Image weights_;
};

double dot(const std::vector<float>& a, const std::vector<float>& b) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < a.size(); ++i) {
    sum += a[i] * b[i];
  }
  return sum;
}

/// Levenberg and Marquardt's method, within bounds.
Vector minimise(const Fit& fit, const Vector& start, const Vector& low, const Vector& high) {
  constexpr int kMaxRounds = 20;
  constexpr float kStep = 2e-3F;
  Vector terms = start;
  std::vector<float> residuals = fit.residuals(terms);
  double damping = 1e-3;
  for (int round = 0; round < kMaxRounds; ++round) {
    std::array<std::vector<float>, kTerms> jacobian;
    Matrix normal_matrix;
    Vector gradient;
    for (int i = 0; i < kTerms; ++i) {
      Vector stepped = terms;
      stepped[i] += kStep;
      jacobian[i] = fit.residuals(stepped);
      std::ranges::transform(jacobian[i], residuals, jacobian[i].begin(),
                             [](float after, float before) { return (after - before) / kStep; });
      gradient[i] = dot(jacobian[i], residuals);
      for (int j = 0; j <= i; ++j) {
        normal_matrix(i, j) = normal_matrix(j, i) = dot(jacobian[i], jacobian[j]);
      }
    }
    const double cost = dot(residuals, residuals);
    double lowered = cost;
    while (!(lowered < cost) && damping < 1e4) {
      Matrix damped = normal_matrix;
      for (int i = 0; i < kTerms; ++i) {
        // A term that is held at a bound must not be counted on to move.
        const bool held = terms[i] == (gradient[i] > 0 ? low[i] : high[i]);
        damped(i, i) += (held ? 1e9 : damping) * normal_matrix(i, i) + 1e-9;
      }
      Vector trial = damped.ldlt().solve(gradient);
      for (int i = 0; i < kTerms; ++i) {
        trial[i] =
            std::isfinite(trial[i]) ? std::clamp(terms[i] - trial[i], low[i], high[i]) : terms[i];
      }
      if (std::vector<float> found = fit.residuals(trial); dot(found, found) < cost) {
        lowered = dot(found, found);
        residuals = std::move(found);
        terms = trial;
      }
      damping *= lowered < cost ? 0.1 : 10;
    }
    if (cost - lowered <= 3e-4 * cost) {
      break;
    }
  }
  return terms;
}

}  // namespace

double fit_sersic_index(const Image& light, const SersicStart& start) {
  const Ellipse& shape = start.shape;
  const Index bin = ceil_div(std::llround(2 * start.reach), kMaxSide);
  const Index side = 2 * std::llround(start.reach / static_cast<double>(bin)) + 1;
  const Index top = std::llround(shape.y - static_cast<double>(side * bin - 1) / 2);
  const Index left = std::llround(shape.x - static_cast<double>(side * bin - 1) / 2);
  const auto shrink = static_cast<double>(bin);
  const Fit fit(resized(crop(light, top, left, side * bin, side * bin), side, side),
                start.noise / shrink);
  const bool known = start.seeing > 0;
  const auto variance_of = [&](double seeing) {
    return std::clamp(std::pow(seeing / 2.354820045 / shrink, 2), 0.08, 64.0);
  };
  const double blur = variance_of(known ? start.seeing : 2);

  const double x = (shape.x - static_cast<double>(left) + 0.5) / shrink - 0.5;
  const double y = (shape.y - static_cast<double>(top) + 0.5) / shrink - 0.5;
  const double flattening = (1 / shape.axis_ratio - shape.axis_ratio) / 2;
  const double radius = std::log(start.half_light_radius * std::sqrt(shape.axis_ratio) / shrink);
  Vector terms{radius,
               std::log(start.index),
               x,
               y,
               flattening * std::cos(2 * shape.angle),
               flattening * std::sin(2 * shape.angle),
               0,
               0,
               blur};
  terms[kLogLevel] = fit.best_log_level(terms);
  if (!std::isfinite(terms[kLogLevel])) {
    return NAN;
  }
  const double level = terms[kLogLevel];
  const double sky = kSkyError * start.noise;
  const double most_log_index = std::log(kMaxSersicIndex);  // NOLINT(modernize-use-std-numbers)
  const Vector low{radius - 2, std::log(kMinSersicIndex),    x - 2, y - 2, -8, -8, level - 8,
                   -sky,       known ? blur : variance_of(0)};
  const Vector high{radius + 2,
                    most_log_index,
                    x + 2,
                    y + 2,
                    8,
                    8,
                    level + 8,
                    sky,
                    known ? blur : variance_of(kWidestFittedSeeing)};
  return std::exp(minimise(fit, terms, low, high)[kLogIndex]);
}

}  // namespace vqmorph
