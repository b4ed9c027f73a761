#pragma once

#include <cmath>
#include <cstdint>

namespace vqmorph::io {

/// In degrees, and NaN if unknown. Unless it is said otherwise, in the ICRS.
struct SkyPoint {
  double ra = NAN;
  double dec = NAN;

  [[nodiscard]] bool known() const { return std::isfinite(ra + dec); }
};

/// In degrees.
double separation(SkyPoint a, SkyPoint b);

/// A system of celestial coordinates. FK5 at J2000 is within 0.03 arcseconds of the ICRS, and is
/// taken for it.
struct SkySystem {
  enum class Kind : std::uint8_t { kFk5, kFk4, kGalactic, kEcliptic };

  Kind kind = Kind::kFk5;
  double equinox = 2000;

  /// The other point holds this system's longitude and latitude.
  [[nodiscard]] SkyPoint to_icrs(SkyPoint own) const;
  [[nodiscard]] SkyPoint from_icrs(SkyPoint point) const;
};

}  // namespace vqmorph::io
