#include "measure/units.hpp"

#include <numbers>

namespace vqmorph {
namespace {

constexpr double kDegree = std::numbers::pi / 180;

void place_on_sky(Structure& s, const TangentPlane& plane) {
  const auto east_and_north = [&](double x, double y) {
    return std::pair((plane.east_by_x * x + plane.east_by_y * y) * kDegree / 3600,
                     (plane.north_by_x * x + plane.north_by_y * y) * kDegree / 3600);
  };
  const double angle = s.sersic_position_angle * kDegree;
  const auto [across, up] = east_and_north(std::cos(angle), std::sin(angle));
  s.sky_position_angle = std::fmod(std::atan2(across, up) / kDegree + 360, 180);
  const auto [east, north] = east_and_north(s.centre_x - plane.x, s.centre_y - plane.y);
  const double sine = std::sin(plane.dec * kDegree);
  const double cosine = std::cos(plane.dec * kDegree);
  s.centre_ra = std::fmod(plane.ra + std::atan2(east, cosine - north * sine) / kDegree + 360, 360);
  s.centre_dec =
      std::atan2(sine + north * cosine, std::hypot(east, cosine - north * sine)) / kDegree;
}

}  // namespace

void calibrate(Structure& s, const Imaging& imaging, double scale, double flux_unit) {
  for (double* length : {&s.petrosian_radius, &s.half_light_radius, &s.sersic_radius,
                         &s.sersic_radius_error, &s.seeing}) {
    *length *= scale;
  }
  for (double* flux : {&s.flux, &s.sersic_flux, &s.sersic_flux_error}) {
    *flux *= scale * scale * flux_unit;
  }
  s.sky *= flux_unit;
  s.centre_x = (s.centre_x + 0.5) * scale - 0.5 + static_cast<double>(imaging.left);
  s.centre_y = (s.centre_y + 0.5) * scale - 0.5 + static_cast<double>(imaging.top);
  s.magnitude = imaging.zero_point - 2.5 * std::log10(s.sersic_flux);
  s.magnitude_error = std::isnan(s.magnitude)
                          ? NAN
                          : 2.5 / std::numbers::ln10 * s.sersic_flux_error / s.sersic_flux;
  s.pixel_scale = imaging.pixel_scale;
  s.sersic_radius_arcsec = s.sersic_radius * s.pixel_scale;
  s.half_light_radius_arcsec = s.half_light_radius * s.pixel_scale;
  s.petrosian_radius_arcsec = s.petrosian_radius * s.pixel_scale;
  place_on_sky(s, imaging.sky);
}

}  // namespace vqmorph
