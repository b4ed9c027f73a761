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
inline constexpr std::array<TraitColumn, 20> kTraitColumns{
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
     {{"p_unclear", "", "Chance of an image too poor for a type"}},
     {{"p_featured", "", "Chance that features or a disc can be seen", "Featured (p_featured)"}},
     {{"p_clumpy", "", "Chance of several bright clumps in one galaxy", "Clumpy (p_clumpy)"}},
     {{"log_resolution", "", "Estimated log10 of half-light radius over FWHM"}, -0.6, 1.4},
     {{"log_depth", "", "Estimated log10 of the inner half's S/N"}, 0.5, 4}}};

struct Quantity : ColumnDescription {
  double Structure::* value = nullptr;
};

/// What is measured of any image.
inline constexpr std::array<Quantity, 20> kQuantities{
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
     {{"sersic_index", "", "Of one fitted profile, before the PSF", "Sérsic index"},
      &Structure::sersic_index},
     {{"petrosian_radius", "pixel", "Along the major axis", "Petrosian radius (pixels)"},
      &Structure::petrosian_radius},
     {{"flux", "", "Within 2 Petrosian radii, in the image's unit", "Flux (image units)"},
      &Structure::flux},
     {{"sersic_index_error", "", "One sigma"}, &Structure::sersic_index_error},
     {{"sersic_radius", "pixel", "Semi-major half-light radius, before the PSF",
       "Sérsic radius (pixels)"},
      &Structure::sersic_radius},
     {{"sersic_radius_error", "pixel", "One sigma"}, &Structure::sersic_radius_error},
     {{"sersic_axis_ratio", "", "Minor axis over major axis, before the PSF", "Sérsic axis ratio"},
      &Structure::sersic_axis_ratio},
     {{"sersic_axis_ratio_error", "", "One sigma"}, &Structure::sersic_axis_ratio_error},
     {{"sersic_flux", "", "Of the whole profile, in the image's unit", "Sérsic flux (image units)"},
      &Structure::sersic_flux},
     {{"sersic_flux_error", "", "One sigma"}, &Structure::sersic_flux_error},
     {{"seeing", "pixel", "FWHM of the PSF that the fit used", "Seeing (pixels)"},
      &Structure::seeing},
     {{"signal_to_noise", "", "Of the fitted profile, as a matched filter", "Signal to noise"},
      &Structure::signal_to_noise}}};

/// Where the fitted profile lies.
inline constexpr std::array<Quantity, 8> kPlacings{
    {{{"sersic_position_angle", "deg", "Of the fitted major axis, anticlockwise from x"},
      &Structure::sersic_position_angle},
     {{"sky_position_angle", "deg", "Of the fitted major axis, east of north"},
      &Structure::sky_position_angle},
     {{"centre_x", "pixel", "Fitted centre in the file, from 0"}, &Structure::centre_x},
     {{"centre_y", "pixel", "Fitted centre in the file, from 0"}, &Structure::centre_y},
     {{"centre_ra", "deg", "Fitted centre in the ICRS"}, &Structure::centre_ra},
     {{"centre_dec", "deg", "Fitted centre in the ICRS"}, &Structure::centre_dec},
     {{"sky", "", "Fitted level of a pixel, in the image's unit"}, &Structure::sky},
     {{"pixel_scale", "arcsec", "The side of a pixel"}, &Structure::pixel_scale}}};

/// What needs a zero point or a pixel scale.
inline constexpr std::array<Quantity, 5> kCalibrated{
    {{{"magnitude", "mag", "AB, of sersic_flux", "Magnitude (AB)"}, &Structure::magnitude},
     {{"magnitude_error", "mag", "One sigma"}, &Structure::magnitude_error},
     {{"sersic_radius_arcsec", "arcsec", "sersic_radius on the sky", "Sérsic radius (arcsec)"},
      &Structure::sersic_radius_arcsec},
     {{"half_light_radius_arcsec", "arcsec", "half_light_radius on the sky",
       "Half-light radius (arcsec)"},
      &Structure::half_light_radius_arcsec},
     {{"petrosian_radius_arcsec", "arcsec", "petrosian_radius on the sky",
       "Petrosian radius (arcsec)"},
      &Structure::petrosian_radius_arcsec}}};

inline constexpr std::array<Quantity, 2> kBulgeQuantities{
    {{{"bulge_fraction", "", "The fitted bulge's share of the light", "Bulge fraction"},
      &Structure::bulge_fraction},
     {{"bulge_fraction_error", "", "One sigma"}, &Structure::bulge_fraction_error}}};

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
  std::ranges::for_each(kCalibrated, visit);
  std::ranges::for_each(kPlacings, visit);
  std::ranges::for_each(kBulgeQuantities, visit);
  std::ranges::for_each(kOtherColumns, visit);
}

/// Empty unless it is one of our columns.
inline ColumnDescription describe_column(std::string_view name) {
  ColumnDescription found;
  for_each_column(
      [&](const ColumnDescription& column) { found = column.name == name ? column : found; });
  return found;
}

/// Whether it is an error or a placing of ours, which says nothing of a class of galaxies.
inline bool is_incidental(std::string_view name) {
  return std::ranges::count(kPlacings, name, &Quantity::name) > 0 ||
         (name.ends_with("_error") && !describe_column(name).text.empty());
}

}  // namespace vqmorph
