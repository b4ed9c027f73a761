#pragma once

#include <array>
#include <optional>
#include <vector>

#include "prep/galaxy_batch.hpp"
#include "prep/sky.hpp"

namespace vqmorph {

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

struct MeasureJob {
  const Image* image;
  MeasureOptions options{};
  Index slot = GalaxyBatch::kNoSlot;  ///< As in GalaxyBatch::Entry.
};

/// The same for many, on the batch's back end.
std::vector<Structure> measure_structures(GalaxyBatch& batch, std::span<const MeasureJob> jobs);

}  // namespace vqmorph
