// Fitting one Sersic profile, or a bulge and a disc, and the errors of what is found.
#pragma once

#include "base/findings.hpp"
#include "kernels/galaxy/aperture.hpp"
#include "kernels/galaxy/sersic_model.hpp"

namespace vqmorph::galaxy {

/// The cells, the rows and the Gaussians of the largest fit.
VQ_HOST_DEVICE inline Index fit_bytes() {
  return Index{sizeof(float)} * (kMaxTerms + 6) * Cells::count_for(Cells::kMaxLevels) +
         Index{sizeof(LeastSquares)} + (1 << 14);
}

/// What the apertures have found. Lengths are in the image's pixels.
struct SersicStart {
  Ellipse shape;
  double half_light_radius;
  double index;
  double flux;
  double noise;  ///< Of a pixel of sky.
};

/// A fit that has ended.
class Solution {
 public:
  VQ_HOST_DEVICE Solution(const LeastSquares* fit, int cells, double doubt)
      : fit_(fit), misfit_(fit->chi_squared / std::max(cells - fit->terms, 1)), doubt_(doubt) {}

  [[nodiscard]] VQ_HOST_DEVICE double operator[](int term) const { return fit_->best[term]; }

  [[nodiscard]] VQ_HOST_DEVICE bool at_limit(int term) const {
    return fit_->best[term] == fit_->priors[term].low ||
           fit_->best[term] == fit_->priors[term].high;
  }

  /// Of a function with these derivatives by the terms. The noise's part is scaled by the reduced
  /// chi-squared. The other part is what the doubt in the PSF's width would change.
  [[nodiscard]] VQ_HOST_DEVICE double error(const Terms& slopes) const {
    double variance = 0;
    double with_seeing = 0;
    for (int i = 0; i < fit_->terms; ++i) {
      for (int j = 0; j < fit_->terms; ++j) {
        variance += slopes[i] * fit_->covariance[i][j] * slopes[j];
      }
      with_seeing += slopes[i] * fit_->covariance[i][kLogSeeing];
    }
    // A fit narrows the PSF to follow a bulge, where a change in its width then seems to matter
    // less.
    const double narrowing = exp(-2 * fmin(fit_->best[kLogSeeing], 0.0));
    const double shift =
        doubt_ * narrowing * with_seeing / fit_->covariance[kLogSeeing][kLogSeeing];
    return sqrt(misfit_ * fmax(variance, 0.0) + shift * shift);
  }

  [[nodiscard]] VQ_HOST_DEVICE double error_of(int term) const {
    Terms slopes{};
    slopes[term] = 1;
    return error(slopes);
  }

 private:
  const LeastSquares* fit_;
  double misfit_;
  double doubt_;
};

/// From the fit's priors.
VQ_STAGE Solution solve(auto team, Scratch scratch, SersicModel model, const Cells& cells,
                        LeastSquares* fit) {
  constexpr double kNegligible = 0.01;  // A step of a tenth of the errors.
  const int used = count_where(team, row_of(cells.count()),
                               [=](int /*y*/, int i) { return cells.pixels[i] > 0; });
  minimise(team, fit, kNegligible / std::max(used, 1),
           [&](const Terms& terms) { compare_model(team, scratch, model, cells, terms, fit); });
  return {fit, used, model.psf->doubt};
}

VQ_HOST_DEVICE inline void start_single(LeastSquares& fit, const SersicStart& start,
                                        const Psf& psf) {
  constexpr double kLeastRadius = 0.05;
  constexpr double kFlattest = 8;       // An axis ratio of 0.06.
  constexpr double kStarRadius = 0.56;  // Its half-light radius, in FWHMs.
  const Ellipse& shape = start.shape;
  const double seen = start.half_light_radius * sqrt(shape.axis_ratio);
  const double star = kStarRadius * psf.fwhm;
  const double flattening = (1 / shape.axis_ratio - shape.axis_ratio) / 2;
  const double leeway = 2 + seen / 4;
  const double flux = log(start.flux);
  fit.terms = kSingleTerms;
  fit.priors[kX] = {shape.x, shape.x - leeway, shape.x + leeway};
  fit.priors[kY] = {shape.y, shape.y - leeway, shape.y + leeway};
  fit.priors[kSky] = {0, -0.5, 0.5};
  // A PSF that is known still moves a little, which shows what a change of it would do.
  const double freedom = fmax(double{psf.freedom}, 1e-4);
  fit.priors[kLogSeeing] = {0, -2 * freedom, 2 * freedom, 0, freedom};
  fit.priors[kLogFlux] = {flux, flux - 3, flux + 3};
  fit.priors[kLogRadius] = {log(fmax(seen * seen - star * star, seen * seen / 9)) / 2,
                            log(kLeastRadius), log(8 * seen + 1)};
  // These priors matter only where the image says nothing, as for a star.
  fit.priors[kPlus] = {flattening * cos(2 * shape.angle), -kFlattest, kFlattest, 0, 2};
  fit.priors[kCross] = {flattening * sin(2 * shape.angle), -kFlattest, kFlattest, 0, 2};
  fit.priors[kLogIndex] = {log(start.index), log(kMinSersicIndex), log(kMaxSersicIndex), 0.5, 2};
}

/// From the single profile: an exponential disc, and a de Vaucouleurs bulge that is no larger.
VQ_HOST_DEVICE inline void start_bulge_and_disc(LeastSquares& fit) {
  const double share = bounded(fit.best[kLogIndex] / 2, 0.1, 0.8);
  for (int term = 0; term < kSingleTerms; ++term) {
    fit.priors[term].start = fit.best[term];
  }
  const double flux = fit.best[kLogFlux];
  const double index = log(4.0);
  Prior* bulge = &fit.priors[kProfileTerms];
  bulge[kLogFlux] = {flux + log(share), flux - 6, flux + 2};
  bulge[kLogRadius] = {-1, -3.5, 0, -1, 2};
  bulge[kPlus] = {fit.best[kPlus] / 2, -3, 3, 0, 1};
  bulge[kCross] = {fit.best[kCross] / 2, -3, 3, 0, 1};
  bulge[kLogIndex] = {index, index, index};
  fit.priors[kLogFlux] = {flux + log(1 - share), flux - 6, flux + 2};
  fit.priors[kLogIndex] = {0, 0, 0};
  fit.terms = kSingleTerms + kProfileTerms;
}

/// Sets what the single profile gives. It is false if the fit has not settled the profile.
VQ_HOST_DEVICE inline bool report_single(const Solution& found, Structure& s) {
  constexpr double kVaguestIndex = 1;  // It is then known to a factor of two.
  // What the sums of Gaussians, and the cells, can change.
  constexpr double kFloor = 0.005;
  const double plus = found[kPlus];
  const double cross = found[kCross];
  const double length = fmax(hypot(plus, cross), 1e-9);
  Terms slopes{};  // Of minus the logarithm of the axis ratio,
  slopes[kPlus] = plus / length / hypot(1.0, length);
  slopes[kCross] = cross / length / hypot(1.0, length);
  s.sersic_axis_ratio = exp(-asinh(length));
  s.sersic_axis_ratio_error = s.sersic_axis_ratio * hypot(found.error(slopes), kFloor);
  slopes[kLogRadius] = 2;  // and then of twice that of the semi-major axis.
  s.sersic_radius = exp(found[kLogRadius]) / sqrt(s.sersic_axis_ratio);
  s.sersic_radius_error = s.sersic_radius * hypot(found.error(slopes) / 2, kFloor);
  s.sersic_index = exp(found[kLogIndex]);
  // The error is even in the logarithm, and this is its longer side.
  s.sersic_index_error =
      s.sersic_index * expm1(fmin(hypot(found.error_of(kLogIndex), kFloor), 3.0));
  s.sersic_flux = exp(found[kLogFlux]);
  s.sersic_flux_error = s.sersic_flux * hypot(found.error_of(kLogFlux), kFloor);
  s.sersic_position_angle = fmod(atan2(cross, plus) * 90 / std::numbers::pi + 180, 180.0);
  s.centre_x = found[kX];
  s.centre_y = found[kY];
  s.sky = found[kSky];
  return s.sersic_index_error < kVaguestIndex * s.sersic_index && !found.at_limit(kLogIndex) &&
         !found.at_limit(kLogRadius);
}

/// Sets the structure's fitted values, in the units of the cells' light. It is false if they are
/// doubtful.
VQ_STAGE bool fit_profiles(auto team, Scratch scratch, SersicModel model, const Cells& cells,
                           const SersicStart& start, Structure& s) {
  auto* fit = scratch.take<LeastSquares>(1);
  auto* rows = scratch.take<float>(Index{kMaxTerms} * cells.count());
  once(team, [&] {
    fit->samples = cells.count();
    fit->rows = rows;
    start_single(*fit, start, *model.psf);
  });
  const Solution single = solve(team, scratch, {model.table, model.psf, 1}, cells, fit);
  // The profile of a galaxy that is hardly larger than the PSF turns on that PSF's shape.
  const bool settled =
      report_single(single, s) && (!model.psf->guessed || s.sersic_radius > 1.5 * model.psf->fwhm);
  s.log_widening = single[kLogSeeing];
  s.seeing = model.psf->fwhm * (model.psf->guessed ? exp(s.log_widening) : 1);
  // That of a matched filter. The last trial's profile is within a tenth of an error of the best.
  const float* light = fit->row(kLogFlux);
  s.signal_to_noise = sqrt(double{team.sum(row_of(cells.count()),
                                           [=](int /*y*/, int i) {
                                             const float own = light[i] / cells.weight[i];
                                             return std::array{kept_if(
                                                 cells.pixels[i] > 0, own * own * cells.pixels[i])};
                                           })[0]}) /
                      start.noise;
  if (model.profiles > 1) {
    once(team, [=] { start_bulge_and_disc(*fit); });
    const Solution both = solve(team, scratch, model, cells, fit);
    Terms slopes{};
    slopes[kLogFlux] = -1;
    slopes[kProfileTerms + kLogFlux] = 1;
    s.bulge_fraction = 1 / (1 + exp(both[kLogFlux] - both[kProfileTerms + kLogFlux]));
    s.bulge_fraction_error =
        fmin(s.bulge_fraction * (1 - s.bulge_fraction) * both.error(slopes), 1.0);
  }
  return settled;
}

}  // namespace vqmorph::galaxy
