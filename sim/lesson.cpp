#include "sim/lesson.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace vqmorph {
namespace {

/// 0 at `from` and 1 at `to`, which may be the lesser.
double ramp(double x, double from, double to) {
  return std::clamp((x - from) / (to - from), 0.0, 1.0);
}

double log_ramp(double x, double from, double to) {
  return ramp(std::log(std::max(x, 1e-9)), std::log(from), std::log(to));
}

/// Of a feature in the disc's plane that is this many half-light radii long.
double visibility(const Mock& mock, double length) {
  return ramp(mock.scene.galaxy.disc.axis_ratio, 0.2, 0.4) *
         log_ramp(mock.resolution() * length, 0.8, 2) * log_ramp(mock.signal_to_noise(), 25, 100);
}

/// Of the two main arms.
double arm_strength(const Disc& disc) {
  return disc.arms.empty() ? 0 : (disc.arms[0].strength + disc.arms[1].strength) / 2;
}

/// People disagree about S0/a and Sa, and cannot tell an edge-on lenticular from an early spiral.
/// They call a disc smooth when the seeing hides its structure. Such a disc still keeps some
/// chance, so that blur alone never makes a confident early type. `seen` has the other traits.
double lateness(const Mock& mock, const Traits& seen) {
  constexpr std::array kFromLenticular{0.0, 0.03, 0.15, 0.45, 0.7, 0.87, 0.95, 1.0};
  constexpr double kIfHidden = 0.3;
  const Galaxy& galaxy = mock.scene.galaxy;
  const double cosine = galaxy.disc.axis_ratio;
  const double features = std::max(seen[Trait::kBar], seen[Trait::kRing]);
  const double by_type = std::lerp(kFromLenticular.at(std::clamp(galaxy.ttype + 2, 0, 7)), 1.0,
                                   std::max(0.48 * seen[Trait::kEdgeOn], 0.08 * features));
  const double arms = std::min(arm_strength(galaxy.disc), 1.5) * ramp(cosine, 0.2, 0.4);
  const double detail =
      mock.resolution() * std::pow(galaxy.axis_ratio(), 0.15) * (0.8 + 0.4 * arms);
  const double structure = std::max({features, double{seen[Trait::kSpiral]},
                                     ramp(cosine, 0.4, 0.25), ramp(mock.resolution(), 4, 7)});
  return by_type * std::lerp(kIfHidden, 1.0, log_ramp(detail, 1.9, 3.5) * (0.6 + 0.4 * structure));
}

}  // namespace

Traits true_traits(const Mock& mock) {
  using enum Trait;
  Traits traits;
  const auto set = [&](Trait trait, double value) { traits[trait] = static_cast<float>(value); };
  if (mock.impostor) {
    set(kArtefact, 1);
    return traits;
  }
  const Galaxy& galaxy = mock.scene.galaxy;
  const Disc& disc = galaxy.disc;
  const Bar& bar = disc.bar;
  const double is_disc = disc.flux > 0 ? 1 : 0;
  const double resolution = mock.resolution();
  const double signal = mock.signal_to_noise();
  set(kEdgeOn, is_disc * ramp(disc.axis_ratio, 0.32, 0.16) * ramp(resolution, 0.5, 1.2));
  const double foreshortening =
      std::hypot(std::cos(bar.phase), disc.axis_ratio * std::sin(bar.phase));
  set(kBar, ramp(bar.strength, 0.3, 1.1) * ramp(bar.length, -0.3, 0.7) *
                visibility(mock, 1.2 * bar.length * foreshortening));
  for (const Ring& ring : disc.rings) {
    set(kRing, std::max<double>(traits[kRing], ramp(ring.strength + ring.gap, 0.3, 1) *
                                                   visibility(mock, 0.8 * ring.radius)));
  }
  set(kMerger,
      log_ramp(mock.scene.partner_flux, 0.08, 0.2) * ramp(mock.scene.separation(), 6, 3.5));
  set(kDisturbed,
      ramp(std::hypot(galaxy.tides.distortion / 0.2, galaxy.tides.debris / 0.15), 0.2, 1) *
          log_ramp(signal, 15, 60));
  set(kSpiral, ramp(arm_strength(disc), 0.15, 0.7) * visibility(mock, 0.6));
  set(kIrregular, ramp(galaxy.ttype, 7, 10));
  set(kDisc, is_disc);
  set(kDust, ramp(disc.dust, 0.2, 0.8) * ramp(disc.axis_ratio, 0.45, 0.25) *
                 log_ramp(resolution, 2.5, 6) * log_ramp(signal, 25, 100));
  set(kStage, ramp(galaxy.ttype, -5, 10));
  set(kBulge, disc.flux > 0 ? std::sqrt(galaxy.bulge.flux) : 1);
  set(kFlattening, 1 - galaxy.axis_ratio());
  if (!disc.arms.empty()) {
    const double pitch = std::atan2(1, std::abs(disc.arms[0].winding)) * 180 / std::numbers::pi;
    set(kOpenness, traits[kSpiral] * ramp(pitch, 10, 28));
  }
  set(kLate, lateness(mock, traits));
  set(kUnclear, 1 - log_ramp(resolution, 0.45, 0.9) * log_ramp(signal, 12, 35));
  return traits;
}

}  // namespace vqmorph
