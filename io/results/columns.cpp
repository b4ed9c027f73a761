#include "io/results/columns.hpp"

#include <array>

namespace vqmorph::io {
namespace {

using Description = ColumnDescription;

constexpr std::array kDescriptions{
    Description{"id", "", "The galaxy's name"},
    Description{"ra", "deg", "Right ascension in the ICRS"},
    Description{"dec", "deg", "Declination in the ICRS"},
    Description{"code", "", "The network's code for the galaxy's shape"},
    Description{"code_rotated", "", "The code of a randomly rotated copy"},
    Description{"image_crc", "", "CRC-32 of the central pixels that were read"},
    Description{"model_crc", "", "checksum of the model that made the code"},
    Description{"cluster", "", "The class, from 1"},
    Description{"confidence", "", "How firmly the code is in its class, 0 to 1"},
    Description{"distance", "", "Hamming fraction from the centre of the class"},
    Description{"margin", "", "How much further the next class is"},
    Description{"outlier", "", "Share of the class that is nearer its centre"},
    Description{"next_cluster", "", "The nearest other class"},
    Description{"anomaly", "", "How unlike the sample it is, 1 if typical"},
    Description{"map_x", "", "First principal component of the shapes"},
    Description{"map_y", "", "Second principal component of the shapes"},
    Description{"tsne_x", "", "Place on a t-SNE map of the shapes"},
    Description{"tsne_y", "", "Place on a t-SNE map of the shapes"},
    Description{"similarity", "", "Cosine of the angle to the examples, -1 to 1"},
    Description{"label", "", "The given label, or else the likeliest"},
    Description{"probability", "", "Chance that the label is right"},
    Description{"second_label", "", "The likeliest other label"},
    Description{"second_probability", "", "Chance of that other label"},
    Description{"given", "", "1 if the label was given, 0 if it was spread"},
    Description{"suggested", "", "Place in the order to label next, or 0"},
    Description{"flags", "", "Sum of warnings about the image"},
    Description{"type", "", "The likeliest type, in words"},
    Description{"p_late", "", "Chance of a spiral, late disc or irregular"},
    Description{"p_late_rotated", "", "The p_late of the rotated copy"},
    Description{"p_edge_on", "", "Chance of a disc that is seen edge on"},
    Description{"p_bar", "", "Chance of a visible bar"},
    Description{"p_ring", "", "Chance of a visible inner or outer ring"},
    Description{"p_merger", "", "Chance of a close partner of like brightness"},
    Description{"p_disturbed", "", "Chance of tidal distortion, tails or shells"},
    Description{"p_spiral", "", "Chance of visible spiral arms"},
    Description{"p_irregular", "", "Chance of an irregular or Magellanic type"},
    Description{"p_dust_lane", "", "Chance of a visible lane of dust"},
    Description{"stage", "", "Estimated T-type, from -5 to 10"},
    Description{"bulge", "", "Estimated root of the bulge's share of light"},
    Description{"flattening", "", "Estimated 1 - b/a, before the seeing"},
    Description{"open_arms", "", "p_spiral times how open the arms are"},
    Description{"p_artefact", "", "Chance of a star, blank sky or an artefact"},
    Description{"p_unclear", "", "Chance of too little resolution or signal"},
    Description{"novelty", "", "Distance from the simulations, 1 if typical"},
    Description{"concentration", "", "5 log10(r80 / r20)"},
    Description{"asymmetry", "", "Share of the light that a half turn changes"},
    Description{"smoothness", "", "Share of the light in small clumps"},
    Description{"gini", "", "Gini coefficient of the pixels"},
    Description{"m20", "", "Second moment of the brightest 20% of light"},
    Description{"half_light_radius", "pixel", "Semi-major axis that holds half the flux"},
    Description{"axis_ratio", "", "Minor axis over major axis"},
    Description{"position_angle", "deg", "Of the major axis, anticlockwise from x"},
    Description{"sersic_index", "", "Of one fitted profile"},
    Description{"petrosian_radius", "pixel", "Along the major axis"},
    Description{"flux", "", "Within 2 Petrosian radii, in the image's unit"},
};

}  // namespace

ColumnDescription describe_column(std::string_view name) {
  const auto* found = std::ranges::find(kDescriptions, name, &Description::name);
  return found == kDescriptions.end() ? Description() : *found;
}

void describe_columns(const FitsFile& file, const Texts& names) {
  Texts yaml{"--BEGIN-ASTROPY-SERIALIZED-COLUMNS--", "datatype:"};
  for (int number = 0; const std::string& name : names) {
    const Description found = describe_column(name);
    ++number;
    if (found.text.empty()) {
      continue;
    }
    const auto write = [&](const char* key, const std::string& value) {
      file.call(fits_write_key_str, fmt::format("{}{}", key, number).c_str(), value.c_str(),
                nullptr);
    };
    write("TCOMM", std::string(found.text));
    if (!found.unit.empty()) {
      write("TUNIT", std::string(found.unit));
    }
    if (name == "ra" || name == "dec") {
      write("TUCD", fmt::format("pos.eq.{};meta.main", name));
    }
    yaml.insert(yaml.end(), {"- name: " + name, fmt::format("  description: {}", found.text)});
  }
  if (yaml.size() == 2) {
    return;
  }
  yaml.insert(yaml.end(),
              {"meta:", "  __serialized_columns__: {}", "--END-ASTROPY-SERIALIZED-COLUMNS--"});
  for (const std::string& line : yaml) {
    file.call(fits_write_comment, line.c_str());
  }
}

}  // namespace vqmorph::io
