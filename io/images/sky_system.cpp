#include "io/images/sky_system.hpp"

#include <erfa.h>
#include <erfam.h>

namespace vqmorph::io {
namespace {

/// Radians.
struct Angles {
  double longitude = 0;
  double latitude = 0;
};

using Matrix = double[3][3];

Angles rotated(Angles point, Matrix matrix, bool back) {
  double from[3];
  double to[3];
  eraS2c(point.longitude, point.latitude, from);
  (back ? eraTrxp : eraRxp)(matrix, from, to);
  eraC2s(to, &point.longitude, &point.latitude);
  return point;
}

double days_since_j2000(double year) { return (year - 2000) * ERFA_DJY; }

/// From J2000 to the equinox, or back, by the IAU's model of 2006, as astropy does.
Angles precess_fk5(Angles point, double equinox, bool back) {
  Matrix bias;
  Matrix matrix;
  Matrix both;
  eraBp06(ERFA_DJ00, days_since_j2000(equinox), bias, matrix, both);
  return rotated(point, matrix, back);
}

/// From B1950 to the equinox, or back, by Newcomb's three angles. ERFA has no routine for it.
Angles precess_fk4(Angles point, double equinox, bool back) {
  const double t = (equinox - 1950) / 100;
  const double zeta = (2304.952 + (0.3022 + 0.0180 * t) * t) * t * ERFA_DAS2R;
  const double z = (2304.952 + (1.0952 + 0.0183 * t) * t) * t * ERFA_DAS2R;
  const double theta = (2004.259 - (0.4268 + 0.0418 * t) * t) * t * ERFA_DAS2R;
  Matrix matrix;
  eraIr(matrix);
  eraRz(-zeta, matrix);
  eraRy(theta, matrix);
  eraRz(-z, matrix);
  return rotated(point, matrix, back);
}

SkyPoint convert(const SkySystem& system, SkyPoint point, bool to_icrs) {
  using enum SkySystem::Kind;
  const auto [kind, equinox] = system;
  if (kind == kFk5 && equinox == 2000) {
    return point;
  }
  Angles from{point.ra * ERFA_DD2R, point.dec * ERFA_DD2R};
  Angles to;
  if (kind == kGalactic) {
    (to_icrs ? eraG2icrs : eraIcrs2g)(from.longitude, from.latitude, &to.longitude, &to.latitude);
  } else if (kind == kEcliptic) {
    (to_icrs ? eraEceq06 : eraEqec06)(ERFA_DJ00, days_since_j2000(equinox), from.longitude,
                                      from.latitude, &to.longitude, &to.latitude);
  } else if (kind == kFk5) {
    to = precess_fk5(from, equinox, to_icrs);
  } else if (to_icrs) {
    from = precess_fk4(from, equinox, true);
    eraFk45z(from.longitude, from.latitude, equinox, &to.longitude, &to.latitude);
  } else {
    Angles motion;
    eraFk54z(from.longitude, from.latitude, equinox, &to.longitude, &to.latitude, &motion.longitude,
             &motion.latitude);
    to = precess_fk4(to, equinox, false);
  }
  return {eraAnp(to.longitude) * ERFA_DR2D, to.latitude * ERFA_DR2D};
}

}  // namespace

double separation(SkyPoint a, SkyPoint b) {
  return ERFA_DR2D *
         eraSeps(a.ra * ERFA_DD2R, a.dec * ERFA_DD2R, b.ra * ERFA_DD2R, b.dec * ERFA_DD2R);
}

SkyPoint SkySystem::to_icrs(SkyPoint own) const { return convert(*this, own, true); }

SkyPoint SkySystem::from_icrs(SkyPoint point) const { return convert(*this, point, false); }

}  // namespace vqmorph::io
