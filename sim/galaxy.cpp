#include "sim/galaxy.hpp"

#include <array>
#include <cmath>
#include <numbers>

namespace vqmorph {
namespace {

struct Range {
  double low;
  double high;

  double operator()(Random& random) const { return random.uniform(low, high); }
};

/// Along the Hubble sequence bulges shrink and flatten, and arms open and break into clumps.
struct Kind {
  std::string_view name;
  int first_ttype;
  int last_ttype;
  Range bulge_share;
  Range bulge_index;
  Range arm_strength;
  Range pitch_degrees;
  Range clumps;
  Range clump_share;
  double bar_chance;
};

constexpr std::array<Kind, 5> kKinds{{
    {"E", -5, -4, {1, 1}, {3, 5}, {0, 0}, {0, 0}, {0, 0}, {0, 0}, 0},
    {"S0", -3, 0, {0.35, 0.6}, {2, 3.5}, {0, 0}, {0, 0}, {0, 0}, {0, 0}, 0.3},
    {"eSp", 1, 4, {0.1, 0.3}, {1.5, 2.5}, {0.5, 0.8}, {11, 19}, {0, 8}, {0, 0.03}, 0.4},
    {"lSp", 5, 9, {0.01, 0.06}, {0.8, 1.3}, {0.6, 0.9}, {19, 32}, {10, 25}, {0.04, 0.1}, 0.4},
    {"Irr", 10, 10, {0, 0}, {1, 1}, {0, 0}, {0, 0}, {6, 16}, {0.2, 0.4}, 0},
}};

struct Point {
  double x;
  double y;
};

/// Where a point of the disc's own plane appears on the sky.
Point project(const Sersic& disc, double radius, double azimuth) {
  const double along = radius * std::cos(azimuth);
  const double across = radius * std::sin(azimuth) * disc.axis_ratio;
  return {disc.x + along * std::cos(disc.angle) - across * std::sin(disc.angle),
          disc.y + along * std::sin(disc.angle) + across * std::cos(disc.angle)};
}

Arms draw_arms(const Kind& kind, const Galaxy& galaxy, bool barred, Random& random) {
  const double pitch = kind.pitch_degrees(random) * std::numbers::pi / 180;
  return {barred || random.uniform() < 0.6 ? 2 : 3 + static_cast<int>(random.below(2)),
          kind.arm_strength(random), (random.uniform() < 0.5 ? 1 : -1) / std::tan(pitch),
          galaxy.arms.phase, galaxy.disc.radius * (barred ? 0.7 : 0.35)};
}

/// The arms start from the bar's ends.
Sersic draw_bar(const Galaxy& galaxy, Random& random) {
  const Point end = project(galaxy.disc, 0.45 * galaxy.disc.radius, galaxy.arms.phase);
  const double dx = end.x - galaxy.disc.x;
  const double dy = end.y - galaxy.disc.y;
  return {random.uniform(0.1, 0.2), std::hypot(dx, dy), 0.4,          random.uniform(0.2, 0.35),
          std::atan2(dy, dx),       galaxy.disc.x,      galaxy.disc.y};
}

void add_clumps(const Kind& kind, Galaxy& galaxy, Random& random) {
  const auto count = static_cast<int>(kind.clumps(random));
  const double share = kind.clump_share(random);
  const Arms& arms = galaxy.arms;
  for (int i = 0; i < count; ++i) {
    const double radius = galaxy.disc.radius * random.uniform(arms.count > 0 ? 0.6 : 0.2, 1.7);
    double azimuth = random.angle();
    if (arms.count > 0) {
      azimuth = arms.phase + arms.winding * std::log(radius / arms.inner_radius) +
                2 * std::numbers::pi * i / arms.count + 0.15 * random.normal();
    }
    const Point at = project(galaxy.disc, radius, azimuth);
    galaxy.clumps.push_back({share / count * random.uniform(0.3, 1.7),
                             random.uniform(0.6, arms.count > 0 ? 1.3 : 2.6), 0.5, 1, 0, at.x,
                             at.y});
  }
}

void add_companions(Galaxy& galaxy, Random& random) {
  while (galaxy.companions.size() < 3 && random.uniform() < 0.25) {
    const double distance = random.uniform(14, 32);
    const double direction = random.angle();
    const bool star = random.uniform() < 0.5;
    galaxy.companions.push_back({star ? random.uniform(0.003, 0.02) : random.uniform(0.01, 0.08),
                                 star ? 0.3 : random.uniform(1, 3), star ? 0.5 : 1.5,
                                 random.uniform(0.5, 1), random.angle(),
                                 distance * std::cos(direction), distance * std::sin(direction)});
  }
}

}  // namespace

Galaxy draw_galaxy(Random& random) {
  const Kind& kind = kKinds.at(random.below(std::ssize(kKinds)));
  Galaxy galaxy;
  galaxy.type = kind.name;
  galaxy.ttype =
      kind.first_ttype + static_cast<int>(random.below(kind.last_ttype - kind.first_ttype + 1));

  const double bulge_share = kind.bulge_share(random);
  const double radius = random.uniform(8, 12);
  const double angle = random.uniform(0, std::numbers::pi);
  const double x = random.uniform(-0.5, 0.5);
  const double y = random.uniform(-0.5, 0.5);
  // A disc a fifth as thick as it is wide, inclined by up to 70 degrees.
  const double cosine = random.uniform(0.34, 1);
  const double disc_ratio = std::sqrt(0.04 + 0.96 * cosine * cosine);
  const bool pure_bulge = bulge_share == 1;
  galaxy.bulge = {bulge_share,
                  radius * (pure_bulge ? 0.8 : random.uniform(0.15, 0.3)),
                  kind.bulge_index(random),
                  pure_bulge ? random.uniform(0.6, 1) : (1 + disc_ratio) / 2,
                  angle,
                  x,
                  y};
  galaxy.disc = {1 - bulge_share, radius, bulge_share == 0 ? 0.7 : 1, disc_ratio, angle, x, y};

  galaxy.arms.phase = random.angle();
  const bool barred = random.uniform() < kind.bar_chance;
  if (barred) {
    galaxy.bar = draw_bar(galaxy, random);
  }
  if (kind.arm_strength.high > 0) {
    galaxy.arms = draw_arms(kind, galaxy, barred, random);
  }
  add_clumps(kind, galaxy, random);
  galaxy.disc.flux -= galaxy.bar.flux;
  for (const Sersic& clump : galaxy.clumps) {
    galaxy.disc.flux -= clump.flux;
  }
  add_companions(galaxy, random);
  return galaxy;
}

}  // namespace vqmorph
