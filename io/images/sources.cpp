#include "io/images/sources.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "io/images/input_files.hpp"

namespace vqmorph::io {

// NOLINTNEXTLINE(misc-const-correctness): in the library's macro.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ReadOptions, hdu, band, dataset, stack, usual_band,
                                                box, stretched, id_column, ra_column, dec_column,
                                                radius_column, radius_unit, box_radii, pixel_scale)

namespace fs = std::filesystem;
using nlohmann::json;

json as_json(const ReadOptions& options) {
  const json unset = ReadOptions();
  const json all = options;
  json set = json::object();
  for (const auto& [key, value] : all.items()) {
    if (value != unset.at(key)) {
      set[key] = value;
    }
  }
  return set;
}

ReadOptions read_options_from(const json& record) {
  auto options = record.get<ReadOptions>();
  if (options.box < 0 || options.box > kMaxBox) {
    throw json::other_error::create(0, "the box is out of range", &record);
  }
  return options;
}

std::string record_sources(const Sources& sources, const Path& home) {
  const auto both_ways = [&](const Path& path) {
    return json{{"absolute", fs::absolute(path).string()},
                {"relative", fs::proximate(path, fs::absolute(home)).string()}};
  };
  json record{{"inputs", json::array()},
              {"options", as_json(sources.options)},
              {"working_folder", both_ways(fs::current_path())}};
  for (const Path& input : sources.inputs) {
    const bool list = is_marked_as_list(input);
    record["inputs"].push_back(both_ways(list ? Path(input.string().substr(1)) : input));
    if (list) {
      record["inputs"].back()["list"] = true;
    }
  }
  if (!sources.catalogue.empty()) {
    record["catalogue"] = both_ways(sources.catalogue);
  }
  if (!sources.model.empty()) {
    record["model"] = both_ways(sources.model);
  }
  return record.dump(-1, ' ', true, json::error_handler_t::replace);
}

Sources recall_sources(const std::string& record, const Path& file) {
  const auto find = [&](const json& place) {
    const Path moved = file.parent_path() / place.at("relative").get<std::string>();
    const Path fixed = place.at("absolute").get<std::string>();
    std::error_code unreachable;
    return !fs::exists(fixed, unreachable) && fs::exists(moved, unreachable) ? moved : fixed;
  };
  try {
    const json parsed = json::parse(record);
    Sources sources{{},
                    read_options_from(parsed.at("options")),
                    parsed.contains("catalogue") ? find(parsed.at("catalogue")) : Path(),
                    parsed.contains("model") ? find(parsed.at("model")) : Path(),
                    find(parsed.at("working_folder"))};
    for (const json& input : parsed.at("inputs")) {
      sources.inputs.emplace_back(
          fmt::format("{}{}", input.contains("list") ? "@" : "", find(input).string()));
    }
    return sources;
  } catch (const json::exception&) {
    fail("{}: its record of where the images are is damaged", file.string());
  }
}

}  // namespace vqmorph::io
