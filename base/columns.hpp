// Every column of a table of galaxies, each listed once. Files, Python and the report all read
// this.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "base/findings.hpp"

namespace vqmorph {

struct ColumnDescription {
  const char* name = "";
  std::string_view unit{};
  std::string_view
      text{};  ///< At most 50 bytes, with no colon, so that its YAML is one plain card.
  std::string_view title{};  ///< In the report, if that is not its name.
};

/// A trait runs from 0 to 1, and its column from `low` to `high`.
struct TraitColumn : ColumnDescription {
  double low = 0;
  double high = 1;
  bool shown = true;
};

/// What a taught network says, in the order of Trait.
inline constexpr std::array<TraitColumn, 16> kTraitColumns{
    {{{"p_late", "", "Chance of a spiral, late disc or irregular", "Late (p_late)"}},
     {{"p_edge_on", "", "Chance of a disc that is seen edge on", "Edge on (p_edge_on)"}},
     {{"p_bar", "", "Chance of a visible bar", "Bar (p_bar)"}},
     {{"p_ring", "", "Chance of a visible inner or outer ring", "Ring (p_ring)"}},
     {{"p_merger", "", "Chance of a close partner of like brightness", "Merger (p_merger)"}},
     {{"p_disturbed", "", "Chance of tidal distortion, tails or shells",
       "Disturbed (p_disturbed)"}},
     {{"p_spiral", "", "Chance of visible spiral arms"}},
     {{"p_irregular", "", "Chance of an irregular or Magellanic type"}},
     {{"disc", "", "Chance of a disc of stars"}, 0, 1, false},
     {{"p_dust_lane", "", "Chance of a visible lane of dust"}},
     {{"stage", "", "Estimated T-type, from -5 to 10"}, -5, 10},
     {{"bulge", "", "Estimated root of the bulge's share of light"}},
     {{"flattening", "", "Estimated 1 - b/a, before the seeing"}},
     {{"open_arms", "", "p_spiral times how open the arms are"}},
     {{"p_artefact", "", "Chance of a star, blank sky or an artefact"}},
     {{"p_unclear", "", "Chance of too little resolution or signal"}}}};

struct Quantity : ColumnDescription {
  double Structure::* value = nullptr;
};

/// What is measured of an image.
inline constexpr std::array<Quantity, 11> kQuantities{
    {{{"concentration", "", "5 log10(r80 / r20)", "Concentration"}, &Structure::concentration},
     {{"asymmetry", "", "Share of the light that a half turn changes", "Asymmetry"},
      &Structure::asymmetry},
     {{"smoothness", "", "Share of the light in small clumps", "Smoothness"},
      &Structure::smoothness},
     {{"gini", "", "Gini coefficient of the pixels", "Gini"}, &Structure::gini},
     {{"m20", "", "Second moment of the brightest 20% of light", "M20"}, &Structure::m20},
     {{"half_light_radius", "pixel", "Semi-major axis that holds half the flux",
       "Half-light radius (pixels)"},
      &Structure::half_light_radius},
     {{"axis_ratio", "", "Minor axis over major axis", "Axis ratio"}, &Structure::axis_ratio},
     {{"position_angle", "deg", "Of the major axis, anticlockwise from x", "Position angle"},
      &Structure::position_angle},
     {{"sersic_index", "", "Of one fitted profile", "Sérsic index"}, &Structure::sersic_index},
     {{"petrosian_radius", "pixel", "Along the major axis", "Petrosian radius (pixels)"},
      &Structure::petrosian_radius},
     {{"flux", "", "Within 2 Petrosian radii, in the image's unit", "Flux (image units)"},
      &Structure::flux}}};

inline constexpr std::array kOtherColumns{
    ColumnDescription{"id", "", "The galaxy's name"},
    ColumnDescription{"ra", "deg", "Right ascension in the ICRS"},
    ColumnDescription{"dec", "deg", "Declination in the ICRS"},
    ColumnDescription{"code", "", "The network's code for the galaxy's shape"},
    ColumnDescription{"code_rotated", "", "The code of a randomly rotated copy"},
    ColumnDescription{"image_crc", "", "CRC-32 of the central pixels that were read"},
    ColumnDescription{"model_crc", "", "checksum of the model that made the code"},
    ColumnDescription{"cluster", "", "The class, from 1", "Class"},
    ColumnDescription{"confidence", "", "How firmly the code is in its class, 0 to 1"},
    ColumnDescription{"distance", "", "Hamming fraction from the centre of the class"},
    ColumnDescription{"margin", "", "How much further the next class is"},
    ColumnDescription{"outlier", "", "Share of the class that is nearer its centre"},
    ColumnDescription{"next_cluster", "", "The nearest other class"},
    ColumnDescription{"anomaly", "", "How unlike the sample it is, 1 if typical"},
    ColumnDescription{"map_x", "", "First principal component of the shapes"},
    ColumnDescription{"map_y", "", "Second principal component of the shapes"},
    ColumnDescription{"tsne_x", "", "Place on a t-SNE map of the shapes"},
    ColumnDescription{"tsne_y", "", "Place on a t-SNE map of the shapes"},
    ColumnDescription{"similarity", "", "Cosine of the angle to the examples, -1 to 1"},
    ColumnDescription{"label", "", "The given label, or else the likeliest"},
    ColumnDescription{"probability", "", "Chance that the label is right"},
    ColumnDescription{"second_label", "", "The likeliest other label"},
    ColumnDescription{"second_probability", "", "Chance of that other label"},
    ColumnDescription{"given", "", "1 if the label was given, 0 if it was spread"},
    ColumnDescription{"suggested", "", "Place in the order to label next, or 0"},
    ColumnDescription{"flags", "", "Sum of warnings about the image"},
    ColumnDescription{"type", "", "The likeliest type, in words"},
    ColumnDescription{"p_late_rotated", "", "The p_late of the rotated copy"},
    ColumnDescription{"novelty", "", "Distance from the simulations, 1 if typical"},
};

void for_each_column(const auto& visit) {
  std::ranges::for_each(kTraitColumns, visit);
  std::ranges::for_each(kQuantities, visit);
  std::ranges::for_each(kOtherColumns, visit);
}

/// Empty unless it is one of our columns.
inline ColumnDescription describe_column(std::string_view name) {
  ColumnDescription found;
  for_each_column(
      [&](const ColumnDescription& column) { found = column.name == name ? column : found; });
  return found;
}

}  // namespace vqmorph
