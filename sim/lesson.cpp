#include "sim/lesson.hpp"

#include <numbers>

#include "sim/ramp.hpp"

namespace vqmorph {
namespace {

using enum Trait;

/// Of a feature in the disc's plane that is this many half-light radii long.
double visibility(const Disc& disc, Quality quality, double length) {
  return ramp(disc.axis_ratio, 0.2, 0.4) * log_ramp(quality.resolution * length, 0.8, 2) *
         log_ramp(quality.depth, 25, 100);
}

/// Of the two main arms.
double arm_strength(const Disc& disc) {
  return disc.arms.empty() ? 0 : (disc.arms[0].strength + disc.arms[1].strength) / 2;
}

/// It depends on the galaxy alone. People disagree about S0/a and Sa.
double lateness(int ttype) {
  constexpr std::array kFromLenticular{0.0, 0.04, 0.25, 0.65, 0.9, 1.0};
  return kFromLenticular.at(std::clamp(ttype + 2, 0, 5));
}

double clump_share(const Galaxy& galaxy) {
  double flux = 0;
  for (const Sersic& clump : galaxy.clumps) {
    flux += clump.flux;
  }
  return flux / (1 + flux);
}

/// Whether someone would say "features or a disc", and not "smooth". `seen` has the other traits.
double featuredness(const Galaxy& galaxy, Quality quality, const Traits& seen) {
  const Disc& disc = galaxy.disc;
  const double sharp = quality.resolution * quality.resolution;
  const double deep = log_ramp(quality.depth, 12, 70);
  const double arms = arm_strength(disc) * ramp(disc.axis_ratio, 0.15, 0.4) * sharp / (sharp + 9);
  const double texture =
      std::hypot(disc.flocculence, disc.patchiness, 4 * disc.knots) * sharp / (sharp + 25);
  const double late = lateness(galaxy.ttype);
  const double plain_disc =
      disc.flux > 0 ? (0.04 + 0.26 * late) * log_ramp(quality.resolution, 1.5, 8) : 0;
  const double thin =
      std::max<double>(ramp(galaxy.axis_ratio(), 0.4, 0.2) * std::ceil(disc.flux), seen[kEdgeOn]) *
      log_ramp(quality.resolution, 1.6, 3.8) * (0.92 + 0.08 * late);
  const double sure = log_ramp(quality.resolution, 1.5, 5);
  double smooth = 1;
  for (const double sign :
       {0.97 * deep * log_ramp(arms, 0.14, 0.7), 0.9 * deep * log_ramp(texture, 0.07, 0.35),
        deep * plain_disc, 0.97 * deep * thin, 0.8 * sure * seen[kBar], 0.8 * sure * seen[kRing],
        0.9 * sure * seen[kClumpy], 0.5 * sure * seen[kDisturbed], 0.4 * sure * seen[kSpiral]}) {
    smooth *= 1 - sign;
  }
  return 1 - smooth;
}

/// As a fit of a de Vaucouleurs bulge and an exponential disc would find it.
double bulge_share(const Galaxy& galaxy) {
  return galaxy.disc.flux > 0
             ? galaxy.bulge.flux
             : ramp(galaxy.bulge.index, 0.6, 4.2) * (1 - 0.6 * galaxy.envelope.flux);
}

}  // namespace

Traits true_traits(const Mock& mock, Quality quality) {
  Traits traits;
  const auto set = [&](Trait trait, double value) { traits[trait] = static_cast<float>(value); };
  if (mock.impostor) {
    set(kArtefact, 1);
    set(kLate, 0.5);  // So that to look like a star is not to look early.
    return traits;
  }
  const Galaxy& galaxy = mock.scene.galaxy;
  const Disc& disc = galaxy.disc;
  const Bar& bar = disc.bar;
  const double is_disc = disc.flux > 0 ? 1 : 0;
  const auto [resolution, signal] = quality;
  set(kLate, lateness(galaxy.ttype));
  set(kEdgeOn, is_disc * ramp(disc.axis_ratio, 0.32, 0.16) * ramp(resolution, 0.3, 0.9));
  const double foreshortening =
      std::hypot(std::cos(bar.phase), disc.axis_ratio * std::sin(bar.phase));
  set(kBar, ramp(bar.strength, 0.3, 1.1) * ramp(bar.length, -0.3, 0.7) *
                visibility(disc, quality, 1.2 * bar.length * foreshortening));
  for (const Ring& ring : disc.rings) {
    set(kRing, std::max<double>(traits[kRing], ramp(ring.strength + ring.gap, 0.3, 1) *
                                                   visibility(disc, quality, 0.8 * ring.radius)));
  }
  set(kMerger,
      log_ramp(mock.scene.partner_flux, 0.08, 0.2) * ramp(mock.scene.separation(), 6, 3.5));
  set(kDisturbed,
      ramp(std::hypot(galaxy.tides.distortion / 0.2, galaxy.tides.debris / 0.15), 0.2, 1) *
          log_ramp(signal, 15, 60));
  set(kSpiral, ramp(arm_strength(disc), 0.15, 0.7) * visibility(disc, quality, 0.6));
  set(kClumpy, galaxy.clumps.size() < 2
                   ? 0
                   : ramp(clump_share(galaxy), 0.05, 0.16) * log_ramp(resolution, 0.8, 2) *
                         log_ramp(signal, 12, 50));
  set(kIrregular, ramp(galaxy.ttype, 7, 10));
  set(kDisc, is_disc);
  set(kDust, ramp(disc.dust, 0.2, 0.8) * ramp(disc.axis_ratio, 0.45, 0.25) *
                 log_ramp(resolution, 2.5, 6) * log_ramp(signal, 25, 100));
  set(kStage, ramp(galaxy.ttype, -5, 10));
  set(kBulge, std::sqrt(bulge_share(galaxy)));
  set(kFlattening, 1 - galaxy.axis_ratio());
  if (!disc.arms.empty()) {
    const double pitch = std::atan2(1, std::abs(disc.arms[0].winding)) * 180 / std::numbers::pi;
    set(kOpenness, traits[kSpiral] * ramp(pitch, 10, 28));
  }
  set(kFeatured, featuredness(galaxy, quality, traits));
  set(kUnclear, 1 - log_ramp(resolution, 0.3, 0.6) * log_ramp(signal, 10, 28) * (1 - mock.spoilt));
  for (const auto& [trait, value] : {std::pair(kResolution, resolution), {kDepth, signal}}) {
    set(trait, ramp(std::log10(value), column_of(trait).low, column_of(trait).high));
  }
  return traits;
}

Traits presence(const Mock& mock) {
  Traits traits = true_traits(mock, {100, 1e5});
  const Traits blurred = true_traits(mock, {1.5, 1e5});
  for (const Trait trait : {kBar, kRing}) {
    traits[trait] = traits.has(trait) && blurred[trait] <= 0.8F ? NAN : traits[trait];
  }
  return traits;
}

}  // namespace vqmorph
