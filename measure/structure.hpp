#pragma once

#include <array>
#include <cmath>
#include <optional>

#include "prep/sky.hpp"

namespace vqmorph {

/// docs/measurements.md defines these. Lengths are in pixels, and what cannot be measured is NaN.
struct Structure {
  double concentration = NAN;
  double asymmetry = NAN;
  double smoothness = NAN;
  double gini = NAN;
  double m20 = NAN;
  double half_light_radius = NAN;
  double axis_ratio = NAN;
  double position_angle = NAN;  ///< Degrees in [0, 180), from the x axis towards the y axis.
  double sersic_index = NAN;
  double petrosian_radius = NAN;
  double flux = NAN;
  bool reliable = false;  ///< The galaxy is resolved, well above the noise, and inside the image.
};

struct Quantity {
  const char* name;
  double Structure::* value;
};

/// With the names of their columns.
inline constexpr std::array<Quantity, 11> kQuantities{
    {{"concentration", &Structure::concentration},
     {"asymmetry", &Structure::asymmetry},
     {"smoothness", &Structure::smoothness},
     {"gini", &Structure::gini},
     {"m20", &Structure::m20},
     {"half_light_radius", &Structure::half_light_radius},
     {"axis_ratio", &Structure::axis_ratio},
     {"position_angle", &Structure::position_angle},
     {"sersic_index", &Structure::sersic_index},
     {"petrosian_radius", &Structure::petrosian_radius},
     {"flux", &Structure::flux}}};

struct MeasureOptions {
  double seeing = 0;  ///< The full width at half maximum that the Sersic fit allows for.
  double scale = 1;   ///< If the image was binned: the user's pixels in the side of one of its own.
  bool sky_removed = false;
  std::optional<Sky> sky{};  ///< What measure_sky gives, if that is already known.
};

/// Of the galaxy at the centre of the image, with its sky and its neighbours taken out.
Structure measure_structure(const Image& image, const MeasureOptions& options = {});

}  // namespace vqmorph
