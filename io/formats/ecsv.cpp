#include "io/formats/ecsv.hpp"

#include <yaml-cpp/yaml.h>

#include "io/text.hpp"

namespace vqmorph::io {
namespace {

/// astropy writes a SkyCoord as plain columns, and its frame among the metadata.
void require_icrs(const Path& path, const YAML::Node& serialized) {
  for (const auto& column : serialized) {
    const auto frame = column.second["frame"].as<std::string>("icrs");
    const auto equinox = column.second["equinox"];
    const bool j2000 =
        frame == "fk5" &&
        (!equinox || equinox["jd1"].as<double>(0) + equinox["jd2"].as<double>(0) == 2451545);
    if (column.second["ra"] && frame != "icrs" && !j2000) {
      fail("{}: its column {} is in the frame {}; save its .icrs", path.string(),
           column.first.as<std::string>(), frame);
    }
  }
}

}  // namespace

std::map<std::string, std::string> ecsv_units(const Path& path, std::string_view text) {
  std::map<std::string, std::string> units;
  if (!take_line(text).starts_with("# %ECSV")) {
    return units;
  }
  std::string yaml;
  while (text.starts_with('#') || text.starts_with('\n')) {
    if (const std::string_view line = take_line(text); line.starts_with("# ")) {
      yaml.append(line.substr(2)) += '\n';
    }
  }
  try {
    const YAML::Node header = YAML::Load(yaml);
    for (const auto& column : header["datatype"]) {
      units[column["name"].as<std::string>()] = column["unit"].as<std::string>("");
    }
    // The metadata are a map, or a list of maps that keeps their order.
    for (const auto& entry : header["meta"]) {
      const YAML::Node part = header["meta"].IsSequence() ? YAML::Node(entry) : header["meta"];
      if (part.IsMap()) {
        require_icrs(path, part["__serialized_columns__"]);
      }
    }
  } catch (const YAML::Exception& error) {
    fail("{}: its ECSV header cannot be read ({})", path.string(), error.msg);
  }
  return units;
}

}  // namespace vqmorph::io
