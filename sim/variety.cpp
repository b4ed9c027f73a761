#include "sim/variety.hpp"

#include <algorithm>
#include <cmath>

namespace vqmorph {
namespace {

void set_bulge(Galaxy& galaxy, double flux) {
  galaxy.bulge.flux = flux;
  galaxy.disc.flux = (1 - flux) * (1 - galaxy.envelope.flux);
}

void remove_features(Disc& disc) {
  disc.arms.clear();
  disc.main_arms = 0;
  disc.rings.clear();
  disc.bar = {};
}

/// As at redshifts over 1. Seen edge on, it is a "chain galaxy".
void make_clumpy(Galaxy& galaxy, Random& random) {
  Disc& disc = galaxy.disc;
  if (random.chance(0.7)) {
    remove_features(disc);
  }
  disc.thickness *= random.uniform(1, 2);
  disc.index = random.uniform(0.5, 1.1);
  disc.patchiness = random.uniform(0.1, 0.45);
  disc.lopsidedness = 0.3 * std::abs(random.normal());
  set_bulge(galaxy, random.chance(0.6) ? 0 : random.uniform(0.02, 0.15));
  galaxy.clumps.clear();
  add_clumps(galaxy, 2 + random.below(8), random.log_uniform(0.12, 0.8), random);
}

void make_smooth(Galaxy& galaxy, Random& random) {
  Disc& disc = galaxy.disc;
  remove_features(disc);
  galaxy.clumps.clear();
  const double left = random.chance(0.5) ? 0 : random.uniform(0, 0.5);
  for (double* texture :
       {&disc.flocculence, &disc.patchiness, &disc.knots, &disc.lopsidedness, &disc.dust}) {
    *texture *= left;
  }
  if (random.chance(0.5)) {
    galaxy.envelope.flux = 0;
    set_bulge(galaxy, 0);
  }
}

/// A classical bulge, which may be as flat as its disc.
void make_bulge_classical(Galaxy& galaxy, double flux, Random& random) {
  galaxy.envelope.flux *= random.uniform(0, 0.5);
  set_bulge(galaxy, flux);
  galaxy.bulge.index = random.uniform(2.5, 4.5);
  galaxy.bulge.radius = galaxy.disc.radius * random.log_uniform(0.15, 0.45);
  galaxy.bulge.axis_ratio =
      std::lerp(galaxy.axis_ratio(), galaxy.bulge.axis_ratio, random.uniform());
}

}  // namespace

void vary(Galaxy& galaxy, Random& random) {
  const double draw = random.uniform();
  if (galaxy.disc.flux == 0) {
    // With a shallower profile than this, a galaxy is far more often a disc.
    galaxy.bulge.index = std::max(galaxy.bulge.index, random.uniform(1.5, 2.5));
  } else if (galaxy.ttype <= 0 && draw < 0.33) {
    if (draw < 0.17) {
      remove_features(galaxy.disc);
      galaxy.disc.edge = Disc().edge;
    }
    make_bulge_classical(galaxy, random.uniform(0.12, 0.75), random);
  } else if (galaxy.ttype >= 5 && draw < 0.2) {
    make_clumpy(galaxy, random);
  } else if (galaxy.ttype >= 3 && draw > 0.9) {
    make_smooth(galaxy, random);
  } else if (galaxy.ttype > 0 && galaxy.ttype <= 4 && draw < 0.2) {
    make_bulge_classical(galaxy, std::min(galaxy.bulge.flux * random.uniform(1, 2), 0.6), random);
  } else if (galaxy.ttype > 0 && galaxy.ttype < 10 && random.chance(0.6)) {
    // So that a bulge must be seen, and cannot be guessed from the arms.
    set_bulge(galaxy, std::min(galaxy.bulge.flux * std::exp(0.8 * random.normal()), 0.5));
    galaxy.bulge.radius = galaxy.disc.radius * (0.07 + 0.45 * std::sqrt(galaxy.bulge.flux)) *
                          random.log_uniform(0.5, 1.3);
  }
}

}  // namespace vqmorph
