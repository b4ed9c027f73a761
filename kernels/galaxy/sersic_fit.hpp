#pragma once

#include "kernels/galaxy/aperture.hpp"
#include "kernels/galaxy/sersic_model.hpp"

namespace vqmorph::galaxy {

inline constexpr double kMinSersicIndex = 0.2;
inline constexpr double kMaxSersicIndex = 10;
/// A larger galaxy is binned down to this, and one more.
inline constexpr int kMaxFitSide = 48;
inline constexpr int kFitPlanes = 22;

/// Lengths are in the image's pixels.
struct SersicStart {
  Ellipse shape;
  double half_light_radius;
  double index;
  double reach;   ///< The half-side of the square that is fitted.
  double noise;   ///< Of a pixel.
  double seeing;  ///< Full width at half maximum of a Gaussian; 0 to fit that too.
};

/// The lower triangle of the Jacobian's products with itself, row by row, and then its products
/// with the residuals.
inline constexpr int kTriangle = kTerms * (kTerms + 1) / 2;
using NormalEquations = std::array<float, kTriangle + kTerms>;

struct SersicFit {
  Plane data;
  Plane weights;  ///< One over the errors, and 0 outside the image.
  Plane spare;
  ProfilePlanes sharp;
  ProfilePlanes blurred;
  Plane broader;  ///< The light in slightly worse seeing.
};

/// The sum of the squared residuals. It leaves the sharp planes and the blurred light for
/// `linearise`.
VQ_STAGE double cost_of(auto team, Scratch scratch, const SersicFit& fit, const Terms& terms) {
  draw_profile(team, scratch, terms, fit.sharp);
  Seeing(terms[kBlur]).blur(team, fit.sharp[kLogLevel], fit.spare, fit.blurred[kLogLevel]);
  return team.sum(fit.data.all(), [fit, sky = static_cast<float>(terms[kSky])](int y, int x) {
    const float residual =
        (fit.blurred[kLogLevel](y, x) + sky - fit.data(y, x)) * fit.weights(y, x);
    return std::array{residual * residual};
  })[0];
}

/// A blur is linear, so the derivatives are blurred as the light is.
VQ_STAGE NormalEquations linearise(auto team, const SersicFit& fit, const Terms& terms) {
  constexpr float kStep = 2e-3F;
  const Seeing seeing(terms[kBlur]);
  for (int term = 0; term < kLogLevel; ++term) {
    seeing.blur(team, fit.sharp[term], fit.spare, fit.blurred[term]);
  }
  Seeing(terms[kBlur] + kStep).blur(team, fit.sharp[kLogLevel], fit.spare, fit.broader);
  return team.sum(fit.data.all(), [fit, sky = static_cast<float>(terms[kSky])](int y, int x) {
    const float weight = fit.weights(y, x);
    const float light = fit.blurred[kLogLevel](y, x);
    std::array<float, kTerms> slopes{};
    VQ_UNROLL for (int term = 0; term < kProfileTerms; ++term) {
      slopes[term] = fit.blurred[term](y, x) * weight;
    }
    slopes[kSky] = weight;
    slopes[kBlur] = (fit.broader(y, x) - light) * (weight * (1 / kStep));
    const float residual = (light + sky - fit.data(y, x)) * weight;
    NormalEquations products{};
    VQ_UNROLL for (int i = 0; i < kTerms; ++i) {
      VQ_UNROLL for (int j = 0; j <= i; ++j) {
        products[i * (i + 1) / 2 + j] = slopes[i] * slopes[j];
      }
      products[kTriangle + i] = slopes[i] * residual;
    }
    return products;
  });
}

/// One damped step within the bounds. The solve is by LDLᵀ, written out because a GPU runs it
/// too.
VQ_HOST_DEVICE inline Terms step_from(const Terms& terms, const NormalEquations& sums,
                                      double damping, const Terms& low, const Terms& high) {
  std::array<Terms, kTerms> factor{};
  Terms move{};
  for (int i = 0; i < kTerms; ++i) {
    move[i] = sums[kTriangle + i];
    // A term that is held at a bound must not be counted on to move.
    const bool held = terms[i] == (move[i] > 0 ? low[i] : high[i]);
    for (int j = 0; j <= i; ++j) {
      double entry = sums[i * (i + 1) / 2 + j];
      entry += j == i ? (held ? 1e9 : damping) * entry + 1e-9 : 0;
      for (int k = 0; k < j; ++k) {
        entry -= factor[i][k] * factor[j][k] * factor[k][k];
      }
      factor[i][j] = j == i ? entry : entry / factor[j][j];
      move[i] -= j == i ? 0 : factor[i][j] * move[j];
    }
  }
  Terms next{};
  for (int i = kTerms - 1; i >= 0; --i) {
    move[i] /= factor[i][i];
    for (int j = i + 1; j < kTerms; ++j) {
      move[i] -= factor[j][i] * move[j];
    }
    next[i] = is_finite(move[i]) ? bounded(terms[i] - move[i], low[i], high[i]) : terms[i];
  }
  return next;
}

/// Levenberg and Marquardt's method, within bounds.
VQ_TEAM Terms minimise(auto team, Scratch scratch, const SersicFit& fit, Terms terms,
                       const Terms& low, const Terms& high) {
  constexpr int kMaxRounds = 20;
  auto* solved = scratch.take<Terms>(1);
  double cost = cost_of(team, scratch, fit, terms);
  double damping = 1e-3;
  for (int round = 0; round < kMaxRounds; ++round) {
    const NormalEquations sums = linearise(team, fit, terms);
    const double before = cost;
    while (!(cost < before) && damping < 1e4) {
      once(team, [&] { *solved = step_from(terms, sums, damping, low, high); });
      const Terms trial = *solved;
      if (const double found = cost_of(team, scratch, fit, trial); found < cost) {
        cost = found;
        terms = trial;
      }
      damping *= cost < before ? 0.1 : 10;
    }
    if (!(before - cost > 3e-4 * before)) {
      break;
    }
  }
  return terms;
}

/// Bins the light from `corner` into the fit's data, and weighs it.
VQ_STAGE void load_data(auto team, Scratch scratch, const SersicFit& fit, Plane light, Pixel corner,
                        int bin, float noise) {
  // The error of a bright pixel, as a share of it. It stands in for photon noise, whose gain is
  // unknown.
  constexpr float kModelError = 0.01F;
  const auto part = [=](int start, int length) {
    return Range{std::max(start, 0), std::min(start + bin, length)};
  };
  team.each_pixel(fit.data.all(), [=](int y, int x) {
    const Range rows = part(corner.y + y * bin, light.height);
    const Range columns = part(corner.x + x * bin, light.width);
    float sum = 0;
    for (Index row = rows.first; row < rows.last; ++row) {
      for (Index column = columns.first; column < columns.last; ++column) {
        sum += light.data[row * light.pitch + column];
      }
    }
    const bool inside = rows.count() > 0 && columns.count() > 0;
    fit.weights(y, x) = inside ? 1 : 0;
    fit.data(y, x) = inside ? sum / static_cast<float>(rows.count() * columns.count()) : 0;
  });
  const Plane smooth = smoothed(team, scratch, fit.data);
  fill(team, fit.weights, [=](int y, int x) {
    const float error = kModelError * smooth(y, x);
    return fit.weights(y, x) / sqrtf(noise * noise + error * error);
  });
}

/// The index of the one elliptical profile, on a flat sky, that fits the light best.
VQ_STAGE double fit_sersic_index(auto team, Scratch scratch, Plane light,
                                 const SersicStart& start) {
  // Surveys sample their seeing with two to four pixels. With more freedom, a thin and cuspy
  // profile, blurred, would pass for any inclined disc.
  constexpr double kWidestFittedSeeing = 3.5;
  // In the noise of a pixel. With more freedom the sky would trade with the wings.
  constexpr double kSkyError = 0.3;
  const Ellipse& shape = start.shape;
  const auto bin = static_cast<int>(ceil_div(llround(2 * start.reach), kMaxFitSide));
  const int side = 2 * static_cast<int>(llround(start.reach / bin)) + 1;
  const Pixel corner{static_cast<int>(llround(shape.y - (side * bin - 1) / 2.0)),
                     static_cast<int>(llround(shape.x - (side * bin - 1) / 2.0))};
  const auto variance_of = [=](double seeing) {
    const double sigma = seeing / 2.354820045 / bin;
    return bounded(sigma * sigma, 0.08, Seeing::kMaxVariance);
  };
  const bool known = start.seeing > 0;
  const double blur = variance_of(known ? start.seeing : 2);
  const double most_blur = known ? blur : variance_of(kWidestFittedSeeing);
  const auto plane = [&] {
    return scratch.plane(team, side, side, Seeing::margin_for(most_blur + 0.01));
  };
  const auto planes = [&] {
    const Plane first = plane();
    Plane last = first;
    for (int term = 1; term < kProfileTerms; ++term) {
      last = plane();
    }
    return ProfilePlanes{first, static_cast<int>((last.data - first.data) / (kProfileTerms - 1))};
  };
  const SersicFit fit{plane(), plane(), plane(), planes(), planes(), plane()};
  load_data(team, scratch, fit, light, corner, bin, static_cast<float>(start.noise / bin));

  const double x = (shape.x - corner.x + 0.5) / bin - 0.5;
  const double y = (shape.y - corner.y + 0.5) / bin - 0.5;
  const double flattening = (1 / shape.axis_ratio - shape.axis_ratio) / 2;
  const double radius = log(start.half_light_radius * sqrt(shape.axis_ratio) / bin);
  Terms terms{radius,
              log(start.index),
              x,
              y,
              flattening * cos(2 * shape.angle),
              flattening * sin(2 * shape.angle),
              0,
              0,
              blur};
  cost_of(team, scratch, fit, terms);
  const auto [along, length] = team.sum(fit.data.all(), [fit](int row, int column) {
    const float unit = fit.blurred[kLogLevel](row, column) * fit.weights(row, column);
    return std::array{unit * fit.data(row, column) * fit.weights(row, column), unit * unit};
  });
  const double level = terms[kLogLevel] = log(static_cast<double>(along) / length);
  if (!is_finite(level)) {
    return NAN;
  }
  const double sky = kSkyError * start.noise;
  const Terms low{radius - 2, log(kMinSersicIndex),         x - 2, y - 2, -8, -8, level - 8,
                  -sky,       known ? blur : variance_of(0)};
  const double most_index = log(kMaxSersicIndex);  // NOLINT(modernize-use-std-numbers)
  const Terms high{radius + 2, most_index, x + 2, y + 2, 8, 8, level + 8, sky, most_blur};
  return exp(minimise(team, scratch, fit, terms, low, high)[kLogIndex]);
}

}  // namespace vqmorph::galaxy
