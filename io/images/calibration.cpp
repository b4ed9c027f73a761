#include "io/images/calibration.hpp"

#include <array>
#include <numbers>

#include "io/text.hpp"

namespace vqmorph::io {
namespace {

constexpr double kJansky = 8.9;  // Its AB magnitude.

/// Of a unit of flux density.
double magnitude_of(const std::string& unit) {
  const std::string plain = replaced(unit, " ", "");
  for (const auto& [name, janskys] :
       {std::pair("Jy", 1.0), {"JY", 1.0}, {"mJy", 1e-3}, {"uJy", 1e-6}, {"nJy", 1e-9}}) {
    if (plain == name || lower(plain) == lower(name) + "/pixel") {
      return plain.starts_with('M') ? NAN : kJansky - 2.5 * std::log10(janskys);
    }
  }
  return is_one_of(plain, std::array{"nanomaggy", "nanomaggies", "nanomaggie", "nmgy"}) ? 22.5
                                                                                        : NAN;
}

double zero_point_of(const FitsHeader& header) {
  const std::string unit = header.text("BUNIT");
  if (const double own = magnitude_of(unit); !std::isnan(own)) {
    return own;
  }
  if (const auto counts = header.number("FLUXMAG0")) {  // HSC and Rubin.
    return 2.5 * std::log10(*counts);
  }
  const double exposure = 2.5 * std::log10(header.number("EXPTIME").value_or(NAN));
  if (const auto flux = header.number("PHOTFLAM"), pivot = header.number("PHOTPLAM");
      flux && pivot) {  // Hubble's are of one count a second.
    const bool rate = lower(unit).ends_with("/s");
    const double total = is_one_of(unit, std::array{"electrons", "counts"}) ? exposure : NAN;
    return -2.5 * std::log10(*flux) - 5 * std::log10(*pivot) - 2.408 + (rate ? 0 : total);
  }
  if (header.number("BSOFTEN") && !header.text("FPA.FILTER").empty()) {  // A Pan-STARRS stack.
    return 25 + exposure;
  }
  for (const char* key : {"MAGZERO", "PHOTZP", "ZPAB", "ZP_AB", "ABMAGZP"}) {
    if (const auto found = header.number(key); found && lower(header.text("PHOTSYS")) != "vega") {
      return *found;
    }
  }
  return NAN;
}

/// Observatories differ in the unit, and give it in the card's comment. A seeing monitor's figure
/// is not the image's.
Width seeing_of(const FitsHeader& header) {
  for (const char* key : {"PSF_FWHM", "PSFFWHM", "FWHM", "L1FWHM", "CHIP.SEEING", "SEEING"}) {
    const FitsHeader::Card* card = header.own(key);
    card = card == nullptr && header.parent() != nullptr ? header.parent()->own(key) : card;
    const std::string record = card == nullptr ? "" : lower(card->record);
    const auto says = [&](const char* word) { return record.find(word) != std::string::npos; };
    const double width = header.number(key).value_or(0);
    if (width > 0 && width < 100 && says("arcsec") != says("pix") && !says("dimm")) {
      return {width, says("arcsec")};
    }
  }
  return {};
}

}  // namespace

Calibration calibration_of(const FitsHeader& header) {
  constexpr double kMegajanskyASteradian = 20.4721;  // In magnitudes a square arcsecond.
  const std::string unit = replaced(header.text("BUNIT"), " ", "");
  const bool per_area = unit == "MJy/sr" || unit == "MJysr-1";
  const double scale = header.number("PIXSCALE").value_or(NAN);
  const double zero_point = per_area ? kMegajanskyASteradian : zero_point_of(header);
  return {std::isfinite(zero_point) ? zero_point : NAN, per_area, scale > 0 ? scale : NAN,
          seeing_of(header)};
}

TangentPlane tangent_plane(const Wcs& wcs, PixelPoint at) {
  constexpr double kDegree = std::numbers::pi / 180;
  const SkyPoint here = wcs.to_sky(at);
  const auto east_and_north = [&](PixelPoint to) {
    const SkyPoint there = wcs.to_sky(to);
    const double turn = (there.ra - here.ra) * kDegree;
    const double near = std::cos(there.dec * kDegree);
    return std::pair(3600 / kDegree * near * std::sin(turn),
                     3600 / kDegree *
                         (std::sin((there.dec - here.dec) * kDegree) +
                          near * std::sin(here.dec * kDegree) * (1 - std::cos(turn))));
  };
  const auto [east_by_x, north_by_x] = east_and_north({at.x + 1, at.y});
  const auto [east_by_y, north_by_y] = east_and_north({at.x, at.y + 1});
  return {at.x, at.y, here.ra, here.dec, east_by_x, east_by_y, north_by_x, north_by_y};
}

void apply(const Calibration& calibration, Imaging& imaging) {
  const TangentPlane& sky = imaging.sky;
  const double area = std::abs(sky.east_by_x * sky.north_by_y - sky.east_by_y * sky.north_by_x);
  imaging.pixel_scale = area > 0 ? std::sqrt(area) : calibration.pixel_scale;
  imaging.zero_point =
      calibration.zero_point - (calibration.per_area ? 5 * std::log10(imaging.pixel_scale) : 0);
  const auto [width, arcseconds] = calibration.seeing;
  const double pixels = arcseconds ? width / imaging.pixel_scale : width;
  imaging.seeing = pixels > 0 && pixels <= 1000 ? pixels : 0;
}

}  // namespace vqmorph::io
