#include "io/images/wcs.hpp"

#include <wcslib/wcs.h>
#include <wcslib/wcserr.h>
#include <wcslib/wcsfix.h>
#include <wcslib/wcshdr.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "io/files.hpp"
#include "io/images/wcs_cards.hpp"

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

std::optional<Wcs> Wcs::of(const std::string& file, const FitsHeader& header) {
  const auto [cards, system] = wcs_cards(file, header);
  if (cards.empty()) {
    return std::nullopt;
  }
  wcserr_enable(1);
  const auto parsed = std::make_shared<Parsed>(cards);
  if (parsed->count == 0) {
    bad_file(file, "its WCS cards cannot be parsed");
  }
  wcsprm* wcs = parsed->systems;
  cdfix(wcs);
  unitfix(7, wcs);
  // celfix would set it up too, but would replace the reason for a failure.
  if (wcsset(wcs) != 0 || celfix(wcs) > 0 || wcsset(wcs) != 0) {
    bad_file(file, "its WCS is refused by WCSLIB: {}",
             wcs->err != nullptr ? std::string(wcs->err->msg) : "it is not valid");
  }
  return wcs->lng < 0 || wcs->lat < 0 ? std::nullopt : std::optional(Wcs({parsed, wcs}, system));
}

Wcs Wcs::from(PixelPoint corner) const {
  Wcs part = *this;
  part.corner_ = {corner_.x + corner.x, corner_.y + corner.y};
  return part;
}

std::optional<PixelPoint> Wcs::to_pixel(SkyPoint point) const {
  point = system_.from_icrs(point);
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
  return PixelPoint{pixel[0] - 1 - corner_.x, pixel[1] - 1 - corner_.y};
}

SkyPoint Wcs::to_sky(PixelPoint point) const {
  const Pair pixel{point.x + 1 + corner_.x, point.y + 1 + corner_.y};
  Pair plane{};
  Pair world{};
  double phi = 0;
  double theta = 0;
  int invalid = 0;
  if (wcsp2s(wcs_.get(), 1, 2, pixel.data(), plane.data(), &phi, &theta, world.data(), &invalid) !=
          0 ||
      !std::isfinite(world[0] + world[1])) {
    return {};
  }
  return system_.to_icrs({std::fmod(world.at(wcs_->lng) + 360, 360), world.at(wcs_->lat)});
}

double Wcs::pixel_scale(PixelPoint point) const {
  const SkyPoint here = to_sky(point);
  return 3600 * std::sqrt(separation(here, to_sky({point.x + 1, point.y})) *
                          separation(here, to_sky({point.x, point.y + 1})));
}

}  // namespace vqmorph::io
