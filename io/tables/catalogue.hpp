#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "io/images/sky_system.hpp"
#include "io/images/sources.hpp"
#include "io/tables/table.hpp"

namespace vqmorph::io {

/// The galaxies to cut out of frames, or the sizes of those that have been.
struct Catalogue {
  static constexpr Index kMaxRows = 100'000'000;
  static constexpr double kUsualBoxRadii = 8;

  struct Entry {
    std::string id;
    double ra = NAN;  ///< Degrees.
    double dec = NAN;
    double radius = NAN;
    std::string position_fault{};
    std::string radius_fault{};
    double seeing = NAN;

    [[nodiscard]] SkyPoint position() const { return {ra < 0 ? ra + 360 : ra, dec}; }
  };

  std::vector<Entry> entries;
  bool has_ids = false;
  bool has_positions = false;
  double arcseconds = 0;         ///< In the radii's unit; 0 if that is the pixel.
  double box_radii = 0;          ///< 0 if there are no radii.
  double seeing_arcseconds = 0;  ///< In the seeing's unit; 0 if that is the pixel.
  Table kept{};                  ///< The columns that go into the results.

  /// The side of a galaxy's box: an even number of pixels of `pixel_scale` arcseconds, at least
  /// kMinBox. Throws a BadFile if it has no radius or the box is over the limit.
  [[nodiscard]] Index box_of(const Entry& entry, double pixel_scale) const;
};

/// Throws if an id occurs twice, or if the columns or their units are not settled.
Catalogue read_catalogue(const Path& path, const ReadOptions& options);

}  // namespace vqmorph::io
