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

Path way_from(const Path& folder, const Path& path) {
  const Path start = fs::weakly_canonical(fs::absolute(folder));
  const Path whole = fs::weakly_canonical(fs::absolute(path));
  const auto shared = std::distance(whole.begin(), std::ranges::mismatch(whole, start).in1);
  return shared > 1 ? whole.lexically_relative(start) : Path();
}

std::string record_sources(const Sources& sources, const Path& home, bool in_full) {
  const auto locate = [&](const Path& path) {
    if (in_full) {
      return json{{"absolute", fs::absolute(path).string()}};
    }
    const Path way = way_from(home, path);
    return way.empty() ? json::object() : json{{"relative", way.string()}};
  };
  json record{{"inputs", json::array()},
              {"options", as_json(sources.options)},
              {"working_folder", locate(fs::current_path())}};
  for (const Path& input : sources.inputs) {
    const bool list = is_marked_as_list(input);
    record["inputs"].push_back(locate(list ? Path(input.string().substr(1)) : input));
    if (list) {
      record["inputs"].back()["list"] = true;
    }
  }
  if (!sources.catalogue.empty()) {
    record["catalogue"] = locate(sources.catalogue);
  }
  if (!sources.model.empty()) {
    record["model"] = locate(sources.model);
  }
  return record.dump(-1, ' ', true, json::error_handler_t::replace);
}

Path paths_file_of(const Path& codes) { return codes.string() + ".paths.json"; }

Sources recall_sources(const std::string& record, const Path& file) {
  // A copy of a whole project must use its own images, so the relative path comes first.
  const auto find = [&](const json& place) {
    const Path moved = place.contains("relative")
                           ? file.parent_path() / place.at("relative").get<std::string>()
                           : Path();
    const Path fixed = place.value("absolute", "");
    std::error_code unreachable;
    return fixed.empty() || fs::exists(moved, unreachable) ? moved : fixed;
  };
  try {
    json parsed = json::parse(record);
    json full;
    fault_of([&] { full = json::parse(read_file(paths_file_of(file)), nullptr, false); });
    const json places = full.is_object() ? full.flatten() : json::object();
    for (const auto& [key, value] : places.items()) {
      if (const json::json_pointer at(key);
          key.ends_with("/absolute") && value.is_string() && parsed.contains(at.parent_pointer())) {
        parsed[at] = value;
      }
    }
    Sources sources{{},
                    read_options_from(parsed.at("options")),
                    parsed.contains("catalogue") ? find(parsed.at("catalogue")) : Path(),
                    parsed.contains("model") ? find(parsed.at("model")) : Path(),
                    find(parsed.at("working_folder"))};
    for (const json& input : parsed.at("inputs")) {
      sources.inputs.emplace_back(
          fmt::format("{}{}", input.contains("list") ? "@" : "", find(input).string()));
    }
    if (std::ranges::any_of(sources.inputs,
                            [](const Path& input) { return input.empty() || input == "@"; }) ||
        (parsed.contains("catalogue") && sources.catalogue.empty())) {
      sources.inputs.clear();
    }
    return sources;
  } catch (const json::exception&) {
    fail("{}: its record of where the images are is damaged", file.string());
  }
}

}  // namespace vqmorph::io
