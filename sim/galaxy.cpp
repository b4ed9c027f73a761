#include "sim/galaxy.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace vqmorph {
namespace {

using std::numbers::pi;

/// From `early` at a T-type of 1 to `late` at 9.
double along_sequence(int ttype, double early, double late) {
  return std::lerp(early, late, std::clamp((ttype - 1) / 8.0, 0.0, 1.0));
}

double scattered(double value, double logarithm, Random& random) {
  return value * std::exp(logarithm * random.normal());
}

/// The axis ratio on the sky of an oblate spheroid.
double inclined(double flattening, double cosine) {
  return std::hypot(cosine, flattening * std::sqrt(1 - cosine * cosine));
}

int draw_ttype(Random& random) {
  const double draw = random.uniform();
  const auto among = [&](int first, int last) {
    return first + static_cast<int>(random.below(last - first + 1));
  };
  if (draw < 0.43) {
    return draw < 0.18 ? among(-5, -4) : among(-3, 0);
  }
  if (draw < 0.93) {
    return draw < 0.69 ? among(1, 4) : among(5, 9);
  }
  return 10;
}

void make_elliptical(Galaxy& galaxy, Sersic body, Random& random) {
  // The faint ones have shallow profiles, and can be as flat as a cigar.
  const bool shallow = random.chance(0.25);
  body.index = shallow ? random.uniform(1.1, 2.4) : random.uniform(2.4, 5.5);
  body.axis_ratio = 1 - (shallow ? 0.7 : 0.58) * std::pow(random.uniform(), 1.25);
  galaxy.bulge = galaxy.envelope = body;
  galaxy.envelope.flux = random.chance(0.6) ? random.uniform(0.1, 0.5) : 0;
  galaxy.envelope.radius *= random.uniform(1, 2.2);
  galaxy.envelope.index = random.uniform(0.7, 2);
  galaxy.envelope.axis_ratio = std::min(scattered(body.axis_ratio, 0.15, random), 1.0);
  galaxy.envelope.angle += 0.25 * body.axis_ratio * random.normal();
  galaxy.bulge.flux = 1 - galaxy.envelope.flux;
  galaxy.bulge.radius *= 1 - 0.7 * galaxy.envelope.flux;
}

Sersic draw_bulge(const Galaxy& galaxy, Random& random) {
  const int ttype = galaxy.ttype;
  Sersic bulge = galaxy.disc;
  if (ttype <= 0) {
    bulge.flux = random.chance(0.15) ? random.uniform(0.03, 0.15) : random.uniform(0.15, 0.55);
    bulge.index = random.uniform(1.2, 3.5);
  } else {
    bulge.flux =
        std::min(scattered(std::exp(along_sequence(ttype, -1.4, -5.2)), 0.5, random), 0.55);
    bulge.index = std::max(scattered(along_sequence(ttype, 2, 0.7), 0.3, random), 0.6);
  }
  bulge.flux = ttype == 10 ? 0 : bulge.flux;
  bulge.radius *= scattered(0.08 + 0.33 * bulge.flux, 0.35, random);
  // A pseudo-bulge is nearly as flat as its disc, and seen aslant it can pass for a bar.
  const double flattening = random.uniform(0.15, 0.85);
  bulge.axis_ratio = inclined(flattening, galaxy.disc.axis_ratio);
  return bulge;
}

/// A thick disc or a stellar halo, which makes the outer isophotes rounder.
Sersic draw_halo(const Disc& disc, int ttype, Random& random) {
  Sersic halo = disc;
  halo.flux = random.uniform(0.03, ttype <= 0 ? 0.5 : 0.25);
  halo.radius *= random.uniform(0.9, 1.8);
  halo.index = random.uniform(0.8, 2);
  halo.axis_ratio = inclined(random.uniform(0.25, 0.7), disc.axis_ratio);
  halo.angle += 0.1 * random.normal();
  return halo;
}

Bar draw_bar(int ttype, Random& random) {
  const bool old = ttype <= 4;
  return {.strength = random.log_uniform(0.5, old ? 3.5 : 2.5),
          .length = std::min(scattered(along_sequence(ttype, 0.75, 0.42), 0.37, random), 1.4),
          .width = old ? random.uniform(0.12, 0.28) : random.uniform(0.1, 0.22),
          .phase = random.angle(),
          .slope = random.uniform(0.3, 1.6),
          .ansae = old && random.chance(0.35) ? random.uniform(0.2, 1) : 0,
          .lens = old && random.chance(0.6) ? random.uniform(0.2, 1.2) : 0,
          .desert = random.uniform(0, old ? 0.8 : 0.4)};
}

/// An inner ring circles the bar and lies along it. An outer one is twice as large.
void add_rings(Disc& disc, int ttype, Random& random) {
  const bool barred = disc.bar.strength > 0;
  const double often = along_sequence(ttype, 1, -0.3) * (ttype <= -2 ? 0.5 : 1);
  const double radius = barred ? disc.bar.length : random.uniform(0.35, 1);
  if (random.chance(often * (barred ? 0.6 : 0.25))) {
    disc.rings.push_back({random.log_uniform(0.3, ttype <= 0 ? 1.2 : 2),
                          radius * random.uniform(0.95, 1.15), random.uniform(0.08, 0.2),
                          random.uniform(barred ? 0.65 : 0.85, 1), disc.bar.phase,
                          random.uniform(0, 0.5)});
  }
  if (ttype <= 3 && random.chance(often * (barred ? 0.3 : 0.15))) {
    disc.rings.push_back(
        {random.log_uniform(0.4, 3), std::max(radius * random.uniform(1.8, 2.3), 1.2),
         random.uniform(0.08, 0.18), random.uniform(0.78, 1),
         disc.bar.phase + (random.chance(0.7) ? pi / 2 : 0), random.uniform(0.2, 0.8)});
  }
}

/// A grand design of two arms, or more that are shorter, and spurs between them.
void add_arms(Disc& disc, int ttype, Random& random) {
  const bool barred = disc.bar.strength > 0;
  const double pitch =
      std::clamp(scattered(along_sequence(ttype, 11, 31), 0.33, random), 6.0, 50.0);
  const double winding = (random.chance(0.5) ? 1 : -1) / std::tan(pitch * pi / 180);
  const Index count = disc.main_arms = random.chance(barred ? 0.8 : 0.55) ? 2 : 3 + random.below(3);
  const double strength = scattered(
      ttype <= 5 ? std::min(0.17 + 0.25 * ttype, 1.2) : 1.1 - 0.13 * (ttype - 5), 0.55, random);
  const double disorder = along_sequence(ttype, 0.4, 2) * random.uniform(0.2, 1.2);
  const double inner =
      barred ? disc.bar.length * random.uniform(0.8, 1) : random.uniform(0.15, 0.6);
  const double outer = inner + random.uniform(1.1, 2.6);
  const double width = random.log_uniform(0.07, 0.2);
  // Arms that leave a bar often curl back, and make a pseudo-ring.
  const double bend = barred && random.chance(0.4) ? random.uniform(0, 0.7) : 0.2 * random.normal();
  const Index spurs = random.below(ttype >= 3 ? 7 : 3);
  for (Index i = 0; i < count + spurs; ++i) {
    const double place = 2 * pi * static_cast<double>(i) / static_cast<double>(count);
    Arm arm{scattered(strength, 0.3 * disorder, random),
            disc.bar.phase + place + 0.2 * disorder * random.normal(),
            inner,
            scattered(outer, 0.2 * disorder, random),
            scattered(winding, 0.2 * disorder, random),
            winding * bend,
            scattered(width, 0.2, random)};
    if (i >= count) {
      arm.strength *= random.uniform(0.2, 0.8);
      arm.phase = random.angle();
      arm.inner_radius = inner + random.uniform(0, 1);
      arm.outer_radius = arm.inner_radius * random.uniform(1.4, 2.4);
    }
    disc.arms.push_back(arm);
  }
}

void add_star_formation(Disc& disc, int ttype, Random& random) {
  const bool irregular = ttype == 10;
  disc.flocculence = scattered(irregular ? 0.1 : along_sequence(ttype, 0.1, 0.2), 0.45, random);
  disc.patchiness = scattered(irregular ? 0.27 : along_sequence(ttype, 0.03, 0.2), 0.45, random);
  disc.knots = scattered(std::exp(along_sequence(ttype, -5.3, -3.2)), 0.7, random);
  disc.lopsidedness =
      std::abs(random.normal()) * (irregular ? 0.3 : along_sequence(ttype, 0.04, 0.2));
  disc.dust = scattered(ttype <= 5 ? 0.9 : 0.6 - 0.11 * (ttype - 5), 0.6, random);
}

void make_disc_galaxy(Galaxy& galaxy, const Sersic& body, Random& random) {
  const int ttype = galaxy.ttype;
  Disc& disc = galaxy.disc = {body};
  disc.axis_ratio = random.uniform(0.02, 1);
  disc.index = scattered(ttype >= 8 ? 0.85 : 0.95, 0.2, random);
  disc.thickness = scattered(ttype <= 0 ? 0.115 : along_sequence(ttype, 0.09, 0.06), 0.3, random);
  disc.thickness *= ttype >= 9 ? ttype - 7.5 : 1;
  disc.edge = random.chance(0.6) ? random.uniform(1.1, 2.6) : disc.edge;
  disc.warp = 0.04 * random.normal();
  disc.seed = random.bits();
  disc.bar.phase = random.angle();
  if (random.chance(ttype <= -2 || ttype == 10 ? 0.25 : 0.45)) {
    disc.bar = draw_bar(ttype, random);
  } else if (ttype <= 3 && random.chance(0.5)) {
    disc.bar.length = random.uniform(0.4, 1.3);
    disc.bar.lens = random.uniform(0.2, 1.2);
  }
  disc.bar.lens_axis_ratio = random.uniform(disc.bar.strength > 0 ? 0.6 : 0.8, 1);
  add_rings(disc, ttype, random);
  if (ttype > 0) {
    add_star_formation(disc, ttype, random);
  } else {
    disc.flocculence = random.uniform(0, 0.03);
    disc.lopsidedness = 0.03 * std::abs(random.normal());
    disc.dust = random.chance(0.15) ? random.uniform(0, 0.6) : 0;
  }
  if (ttype >= 0 && ttype < 10) {
    add_arms(disc, ttype, random);
  }
  if (ttype >= 5 && random.chance(ttype == 10 ? 0.7 : 0.15)) {
    const Index count = 1 + random.below(7);
    add_clumps(galaxy, count, random.log_uniform(0.02, 0.3), random);
  }
  galaxy.bulge = draw_bulge(galaxy, random);
  if (random.chance(ttype <= 2 ? 0.6 : 0.25)) {
    galaxy.envelope = draw_halo(disc, ttype, random);
  }
  disc.flux = (1 - galaxy.bulge.flux) * (1 - galaxy.envelope.flux);
}

}  // namespace

double Galaxy::axis_ratio() const {
  return disc.flux > 0 ? inclined(1.7 * disc.thickness, disc.axis_ratio) : bulge.axis_ratio;
}

void add_clumps(Galaxy& galaxy, Index count, double flux, Random& random) {
  const Disc& disc = galaxy.disc;
  for (Index i = 0; i < count; ++i) {
    const double along = 0.7 * disc.radius * random.normal();
    const double across = 0.7 * disc.radius * random.normal() * galaxy.axis_ratio();
    galaxy.clumps.push_back(
        {scattered(flux / static_cast<double>(count), 0.6, random),
         disc.radius * random.log_uniform(0.05, 0.3), 0.7, random.uniform(0.5, 1), random.angle(),
         disc.x + along * std::cos(disc.angle) - across * std::sin(disc.angle),
         disc.y + along * std::sin(disc.angle) + across * std::cos(disc.angle)});
  }
}

Galaxy draw_galaxy(Random& random, double radius, double x, double y) {
  Galaxy galaxy;
  const int ttype = galaxy.ttype = draw_ttype(random);
  const Sersic body{1, radius, 1, 1, random.uniform(0, pi), x, y};
  if (ttype <= -4) {
    galaxy.type = "E";
    make_elliptical(galaxy, body, random);
  } else {
    constexpr std::string_view kDiscs[]{"S0", "eSp", "lSp", "Irr"};
    galaxy.type = kDiscs[int{ttype > 0} + int{ttype > 4} + int{ttype > 9}];
    make_disc_galaxy(galaxy, body, random);
  }
  return galaxy;
}

}  // namespace vqmorph
