#include "io/images/wcs.hpp"

#include <wcslib/wcs.h>
#include <wcslib/wcsfix.h>
#include <wcslib/wcshdr.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace vqmorph::io {
namespace {

using Pair = std::array<double, 2>;

/// All of a header's coordinate systems.
struct Parsed {
  explicit Parsed(std::string header) {
    int rejected = 0;
    wcspih(header.data(), static_cast<int>(header.size() / 80), WCSHDR_all, 0, &rejected, &count,
           &systems);
  }
  Parsed(const Parsed&) = delete;
  Parsed& operator=(const Parsed&) = delete;
  ~Parsed() { wcsvfree(&count, &systems); }

  int count = 0;
  wcsprm* systems = nullptr;
};

}  // namespace

double separation(SkyPoint a, SkyPoint b) {
  constexpr double kRadian = 180 / std::numbers::pi;
  const auto haversine = [](double degrees) {
    return std::pow(std::sin(degrees / kRadian / 2), 2);
  };
  const double sum = haversine(a.dec - b.dec) +
                     std::cos(a.dec / kRadian) * std::cos(b.dec / kRadian) * haversine(a.ra - b.ra);
  return 2 * kRadian * std::asin(std::sqrt(std::min(sum, 1.0)));
}

std::optional<Wcs> Wcs::of(const FitsFile& file) {
  const Parsed parsed(file.image_header());
  wcsprm* end = parsed.systems + parsed.count;
  const wcsprm* all =
      std::find_if(parsed.systems, end, [](const wcsprm& w) { return w.alt[0] == ' '; });
  if (all == end || all->naxis < 2) {
    return std::nullopt;
  }
  const std::shared_ptr<wcsprm> wcs(new wcsprm{}, [](wcsprm* own) {
    wcsfree(own);
    delete own;
  });
  wcs->flag = -1;
  int count = 2;
  std::array axes{1, 2};
  if (wcssub(1, all, &count, axes.data(), wcs.get()) != 0) {
    return std::nullopt;
  }
  std::array<int, NWCSFIX> mended{};
  wcsfix(7, nullptr, wcs.get(), mended.data());
  if (wcsset(wcs.get()) != 0 || wcs->lng < 0 || wcs->lat < 0) {
    return std::nullopt;
  }
  if (std::string_view(wcs->lngtyp) != "RA") {
    bad_file(file.name(), "its coordinates are {} and {}, not RA and Dec", std::string(wcs->lngtyp),
             std::string(wcs->lattyp));
  }
  // The library applies no precession, which in fifty years moves a galaxy by most of a degree.
  if (std::string_view(wcs->radesys) != "ICRS" && std::abs(wcs->equinox - 2000) > 0.01) {
    bad_file(file.name(), "its coordinates are {}, and not of the equinox J2000 or the ICRS",
             std::string(wcs->radesys));
  }
  return Wcs(wcs);
}

std::optional<PixelPoint> Wcs::to_pixel(SkyPoint point) const {
  const Pair world = wcs_->lng == 0 ? Pair{point.ra, point.dec} : Pair{point.dec, point.ra};
  Pair plane{};
  Pair pixel{};
  double phi = 0;
  double theta = 0;
  int invalid = 0;
  if (wcss2p(wcs_.get(), 1, 2, world.data(), &phi, &theta, plane.data(), pixel.data(), &invalid) !=
          0 ||
      !std::isfinite(pixel[0] + pixel[1])) {
    return std::nullopt;
  }
  return PixelPoint{pixel[0] - 1, pixel[1] - 1};
}

std::optional<SkyPoint> Wcs::to_sky(PixelPoint point) const {
  const Pair pixel{point.x + 1, point.y + 1};
  Pair plane{};
  Pair world{};
  double phi = 0;
  double theta = 0;
  int invalid = 0;
  if (wcsp2s(wcs_.get(), 1, 2, pixel.data(), plane.data(), &phi, &theta, world.data(), &invalid) !=
          0 ||
      !std::isfinite(world[0] + world[1])) {
    return std::nullopt;
  }
  return SkyPoint{world.at(wcs_->lng), world.at(wcs_->lat)};
}

}  // namespace vqmorph::io
