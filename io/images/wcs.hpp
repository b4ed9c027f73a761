#pragma once

#include <memory>
#include <optional>
#include <string>

#include "io/formats/fits_header.hpp"
#include "io/images/sky_system.hpp"

struct wcsprm;  // NOLINT(readability-identifier-naming): WCSLIB's.

namespace vqmorph::io {

/// The centre of the first pixel is (0, 0).
struct PixelPoint {
  double x = 0;
  double y = 0;
};

/// The map between the ICRS and an image's x and y, distortions included.
class Wcs {
 public:
  /// Nothing if the first two axes are not on the sky. Throws a BadFile that names `file` if they
  /// are, but cannot be used.
  static std::optional<Wcs> of(const std::string& file, const FitsHeader& header);

  /// Of the part of the image that starts at this pixel.
  [[nodiscard]] Wcs from(PixelPoint corner) const;

  [[nodiscard]] std::optional<PixelPoint> to_pixel(SkyPoint point) const;
  /// Unknown if the pixel is off the sky.
  [[nodiscard]] SkyPoint to_sky(PixelPoint point) const;
  /// In arcseconds; NaN off the sky.
  [[nodiscard]] double pixel_scale(PixelPoint point) const;

 private:
  Wcs(std::shared_ptr<wcsprm> parameters, SkySystem system)
      : wcs_(std::move(parameters)), system_(system) {}

  std::shared_ptr<wcsprm> wcs_;
  SkySystem system_;
  PixelPoint corner_{};
};

}  // namespace vqmorph::io
