// One or two elliptical Sersic profiles with one centre, behind a PSF and on a flat sky, with their
// derivatives.
#pragma once

#include "base/psf.hpp"
#include "kernels/galaxy/cells.hpp"
#include "kernels/galaxy/elementary.hpp"
#include "kernels/galaxy/least_squares.hpp"
#include "kernels/galaxy/sersic_table.hpp"

namespace vqmorph::galaxy {

/// The PSF's width is multiplied by the exponential of kLogSeeing. The terms from kLogFlux on come
/// again for a second profile, whose radius is relative to the first's. A radius is that of the
/// circle of equal area.
enum Term : std::uint8_t {
  kX,
  kY,
  kSky,
  kLogSeeing,
  kLogFlux,
  kLogRadius,
  kPlus,
  kCross,
  kLogIndex,
  kSingleTerms
};
inline constexpr int kProfileTerms = kSingleTerms - kLogFlux;

/// The covariance of an ellipse of a given area. Its two terms are 0 for a circle, where an angle
/// would be undefined. Their length is the sinh of minus the logarithm of the axis ratio.
struct Shape {
  VQ_HOST_DEVICE Shape(double log_radius, double plus, double cross)
      : Shape(exp(2 * log_radius), plus, cross, sqrt(1 + plus * plus + cross * cross)) {}

  /// Takes a function's derivatives by xx, xy and yy, with the first and last doubled, and gives
  /// those by the logarithm of the radius and the two terms.
  [[nodiscard]] VQ_HOST_DEVICE std::array<float, 3> chain(float by_xx, float by_xy,
                                                          float by_yy) const {
    return {xx * by_xx + 2 * xy * by_xy + yy * by_yy,
            plus_ * (by_xx + by_yy) + area_ / 2 * (by_xx - by_yy),
            cross_ * (by_xx + by_yy) + area_ * by_xy};
  }

  float xx;
  float xy;
  float yy;

 private:
  VQ_HOST_DEVICE Shape(double area, double plus, double cross, double round)
      : xx(static_cast<float>(area * (round + plus))),
        xy(static_cast<float>(area * cross)),
        yy(static_cast<float>(area * (round - plus))),
        area_(static_cast<float>(area)),
        plus_(static_cast<float>(area * plus / round / 2)),
        cross_(static_cast<float>(area * cross / round / 2)) {}

  float area_;
  float plus_;
  float cross_;
};

/// One of a profile's Gaussians, with its derivatives by the logarithm of the index.
struct ProfilePart {
  float flux;
  float variance;
  float flux_slope;
  float variance_slope;
};

/// By a Catmull-Rom spline through the table.
VQ_HOST_DEVICE inline ProfilePart profile_part(const SersicTable& table, double log_index,
                                               int part) {
  const double per_step = SersicTable::kSteps / log(kMaxSersicIndex / kMinSersicIndex);
  const auto place =
      bounded<double>((log_index - log(kMinSersicIndex)) * per_step, 0, SersicTable::kSteps);
  const int first = std::min(static_cast<int>(place), SersicTable::kSteps - 1);
  const auto t = static_cast<float>(place - first);
  const auto spline = [&](float SersicTable::Part::* value) {
    const auto knot = [&](int i) { return table.knots[first + i][part].*value; };
    const float linear = (knot(2) - knot(0)) / 2;
    const float cubic = (3 * (knot(1) - knot(2)) + knot(3) - knot(0)) / 2;
    const float square = knot(2) - knot(1) - linear - cubic;
    return std::array{knot(1) + t * (linear + t * (square + t * cubic)),
                      (linear + t * (2 * square + 3 * t * cubic)) * static_cast<float>(per_step)};
  };
  const auto flux = spline(&SersicTable::Part::flux);
  const auto width = spline(&SersicTable::Part::log_variance);
  const float variance = quick_exp(width[0]);
  return {flux[0], variance, flux[1], variance * width[1]};
}

/// A profile's Gaussian, convolved with one of the PSF's and with a cell.
struct Blurred {
  static constexpr float kFurthest = 32;  ///< The square of a distance in sigmas.

  float xx;  ///< These three are the inverse of its covariance.
  float xy;
  float yy;
  float per_area;  ///< It is 0 if it does not reach its level's cells.
  float seeing;    ///< The PSF's variance.
  float x;
  float y;
};

struct SersicModel {
  static constexpr int kBlurred = SersicTable::kParts * Psf::kParts;

  const SersicTable* table;
  const Psf* psf;
  int profiles;
};

/// Sets one profile's rows of derivatives, and adds to those that the profiles share.
VQ_STAGE void add_profile(auto team, Scratch scratch, SersicModel model, const Cells& cells,
                          const Terms& terms, int profile, const LeastSquares* fit) {
  constexpr int kWidth = decltype(team)::kWidth;
  const int own = profile * kProfileTerms;
  const Shape shape(terms[kLogRadius] + (profile > 0 ? terms[own + kLogRadius] : 0),
                    terms[own + kPlus], terms[own + kCross]);
  const auto flux = static_cast<float>(exp(terms[own + kLogFlux]));
  const auto widening = static_cast<float>(exp(2 * terms[kLogSeeing]));
  const auto centre_x = static_cast<float>(terms[kX]);
  const auto centre_y = static_cast<float>(terms[kY]);
  const auto offset = static_cast<float>(
      fmax(fabs(terms[kX] + 0.5 - cells.middle.x), fabs(terms[kY] + 0.5 - cells.middle.y)));
  auto* parts = scratch.take<ProfilePart>(SersicTable::kParts);
  for_each(team, SersicTable::kParts, [=, log_index = terms[own + kLogIndex]](int k) {
    parts[k] = profile_part(*model.table, log_index, k);
  });
  auto* all_blurred = scratch.take<Blurred>(Index{cells.levels} * SersicModel::kBlurred);
  for_each(team, cells.levels * SersicModel::kBlurred, [=](int i) {
    const int level = i / SersicModel::kBlurred;
    const Psf::Part star = model.psf->parts[i % Psf::kParts];
    const float variance = parts[i % SersicModel::kBlurred / Psf::kParts].variance;
    const auto side = static_cast<float>(1 << level);
    const float xx = variance * shape.xx + widening * star.xx + side * side / 12;
    const float xy = variance * shape.xy + widening * star.xy;
    const float yy = variance * shape.yy + widening * star.yy + side * side / 12;
    const float inverse = 1 / (xx * yy - xy * xy);
    const float gap =
        level == 0 ? 0 : side * (Cells::kSide / 4.F) - offset - fabsf(star.x) - fabsf(star.y);
    const bool reaches = !(gap > 0) || gap * gap < Blurred::kFurthest * (xx > yy ? xx : yy);
    all_blurred[i] = {
        yy * inverse,
        -xy * inverse,
        xx * inverse,
        kept_if(reaches, flux * star.weight * sqrtf(inverse) / (2 * std::numbers::pi_v<float>)),
        widening * (star.xx + star.yy) / 2,
        centre_x + star.x,
        centre_y + star.y};
  });

  float* rows = fit->rows;
  const Index pitch = fit->samples;
  const int residuals = fit->terms;
  for_groups(team, cells.count(), [=](int first) {
    using Lanes = std::array<float, kWidth>;
    Lanes light{};
    Lanes by_x{};
    Lanes by_y{};
    Lanes by_xx{};
    Lanes by_xy{};
    Lanes by_yy{};
    Lanes by_index{};
    Lanes by_seeing{};
    const Blurred* of_level = all_blurred + Index{Cells::level_of(first)} * SersicModel::kBlurred;
    for (int k = 0; k < SersicModel::kBlurred; ++k) {
      const Blurred blurred = of_level[k];
      if (blurred.per_area == 0) {
        continue;
      }
      const ProfilePart part = parts[k / Psf::kParts];
      const float growth = part.variance_slope / 2;
      VQ_VECTOR_LOOP for (int i = 0; i < kWidth; ++i) {
        const float dx = cells.x[first + i] - blurred.x;
        const float dy = cells.y[first + i] - blurred.y;
        const float u = blurred.xx * dx + blurred.xy * dy;
        const float v = blurred.xy * dx + blurred.yy * dy;
        const float squared = u * dx + v * dy;
        const float unit =
            kept_if(squared < Blurred::kFurthest, blurred.per_area * quick_exp(-squared / 2));
        const float value = part.flux * unit;
        const float xx = value * (u * u - blurred.xx);
        const float xy = value * (u * v - blurred.xy);
        const float yy = value * (v * v - blurred.yy);
        light[i] += value;
        by_x[i] += value * u;
        by_y[i] += value * v;
        by_xx[i] += part.variance * xx;
        by_xy[i] += part.variance * xy;
        by_yy[i] += part.variance * yy;
        by_index[i] += part.flux_slope * unit + (growth * shape.xx) * xx +
                       (2 * growth * shape.xy) * xy + (growth * shape.yy) * yy;
        by_seeing[i] += blurred.seeing * (xx + yy);
      }
    }
    const auto add = [&](int term, auto value) {
      VQ_VECTOR_LOOP for (int i = 0; i < kWidth; ++i) {
        rows[term * pitch + first + i] += cells.weight[first + i] * value(i);
      }
    };
    const auto by_shape = [&](int i) { return shape.chain(by_xx[i], by_xy[i], by_yy[i]); };
    add(kX, [&](int i) { return by_x[i]; });
    add(kY, [&](int i) { return by_y[i]; });
    add(kLogSeeing, [&](int i) { return by_seeing[i]; });
    add(own + kLogFlux, [&](int i) { return light[i]; });
    add(own + kLogRadius, [&](int i) { return by_shape(i)[0]; });
    add(own + kPlus, [&](int i) { return by_shape(i)[1]; });
    add(own + kCross, [&](int i) { return by_shape(i)[2]; });
    add(own + kLogIndex, [&](int i) { return by_index[i]; });
    add(residuals, [&](int i) { return light[i]; });
    if (profile > 0) {
      add(kLogRadius, [&](int i) { return by_shape(i)[0]; });
    }
  });
}

/// Sets all the fit's rows.
VQ_STAGE void compare_model(auto team, Scratch scratch, SersicModel model, const Cells& cells,
                            const Terms& terms, const LeastSquares* fit) {
  float* rows = fit->rows;
  float* by_sky = fit->row(kSky);
  float* residuals = fit->row(fit->terms);
  for_each(team, fit->terms * fit->samples, [=](int i) { rows[i] = 0; });
  for_each(team, cells.count(), [=, sky = static_cast<float>(terms[kSky])](int i) {
    by_sky[i] = cells.weight[i];
    residuals[i] = cells.weight[i] * (sky - cells.light[i]);
  });
  for (int profile = 0; profile < model.profiles; ++profile) {
    add_profile(team, scratch, model, cells, terms, profile, fit);
  }
}

}  // namespace vqmorph::galaxy
