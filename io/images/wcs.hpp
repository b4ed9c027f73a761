#pragma once

#include <memory>
#include <optional>

#include "io/formats/fits_file.hpp"

struct wcsprm;  // NOLINT(readability-identifier-naming): WCSLIB's.

namespace vqmorph::io {

struct SkyPoint {
  double ra = 0;  ///< Degrees.
  double dec = 0;
};

/// In degrees.
double separation(SkyPoint a, SkyPoint b);

/// The centre of the first pixel is (0, 0).
struct PixelPoint {
  double x = 0;
  double y = 0;
};

/// The map between the sky and an image's x and y, distortions included.
class Wcs {
 public:
  /// Of the current HDU, if that has celestial axes. Throws a BadFile if they are not equatorial,
  /// of J2000 or the ICRS.
  static std::optional<Wcs> of(const FitsFile& file);

  [[nodiscard]] std::optional<PixelPoint> to_pixel(SkyPoint point) const;
  [[nodiscard]] std::optional<SkyPoint> to_sky(PixelPoint point) const;

 private:
  explicit Wcs(std::shared_ptr<wcsprm> parameters) : wcs_(std::move(parameters)) {}

  std::shared_ptr<wcsprm> wcs_;
};

}  // namespace vqmorph::io
