#include "io/images/sources.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "io/images/input_files.hpp"

namespace vqmorph::io {

namespace fs = std::filesystem;
using nlohmann::json;

const std::vector<ReadOption>& read_option_table() {
  using O = ReadOptions;
  static const std::vector<ReadOption> kAll{
      {"hdu", &O::hdu, "The FITS HDU of the image: a name, or a number from 0"},
      {"band", &O::band, "A name or a number from 0; or several, as g,r,z"},
      {"usual_band", &O::usual_band},
      {"stack", &O::stack, "Each plane, HDU or dataset is a galaxy"},
      {"dataset", &O::dataset, "The HDF5 dataset of the images"},
      {"stretched", &O::stretched, "The pixels are not linear in flux"},
      {"box", &O::box, "Pixels a side to take, and resample to the stamp", "", kMinBox, kMaxBox},
      {"seeing", &O::seeing, "The PSF's FWHM, in pixels", "", 0, 1000},
      {"zero_point", &O::zero_point, "The AB magnitude of a flux of 1", "", -100, 100},
      {"pixel_scale", &O::pixel_scale, "Arcseconds, of images with no WCS", "", 1e-6, 1e6},
      {"detect", &O::detect, "The INPUTs are frames; find their sources"},
      {"id_column", &O::id_column, "The catalogue's ids, if not id, objid, ...", "catalogue"},
      {"ra_column", &O::ra_column, "Its right ascensions, if not ra, ...", "catalogue"},
      {"dec_column", &O::dec_column, "Its declinations, if not dec, ...", "catalogue"},
      {"radius_column", &O::radius_column, "Its radii, which size each box", "catalogue"},
      {"radius_unit",
       &O::radius_unit,
       "Of those, if the table does not say",
       "radius_column",
       0,
       0,
       {"pixel", "arcsec", "arcmin", "deg"}},
      {"box_radii", &O::box_radii, "A box's side, in those radii (8)", "radius_column", 0.1, 1000},
      {"seeing_column", &O::seeing_column, "Its FWHMs, in pixels if it gives no unit", "catalogue"},
      {"keep", &O::keep, "Its columns to copy into the results, as z,mass", "catalogue"}};
  return kAll;
}

void require_in_range(const ReadOptions& options) {
  const json set = as_json(options);
  for (const ReadOption& option : read_option_table()) {
    const json value = set.value(option.name, json());
    if (value.is_number() &&
        (std::isnan(value.get<double>()) || value < option.low || value > option.high)) {
      fail<InvalidOption>("`{}` is {}, and must be from {} to {}", option.name, value.get<double>(),
                          option.low, option.high);
    }
    if (value.is_string() && !option.choices.empty() &&
        std::ranges::count(option.choices, value.get<std::string>()) == 0) {
      fail<InvalidOption>("`{}` is {}, and must be one of {}", option.name,
                          value.get<std::string>(), fmt::join(option.choices, ", "));
    }
  }
}

void require_needs(const ReadOptions& options, bool has_catalogue) {
  const json set = as_json(options);
  for (const ReadOption& option : read_option_table()) {
    const bool met = option.needs == "catalogue" ? has_catalogue : set.contains(option.needs);
    if (set.contains(option.name) && !option.needs.empty() && !met) {
      fail<InvalidOption>("`{}` needs `{}`", option.name, option.needs);
    }
  }
}

json as_json(const ReadOptions& options) {
  json set = json::object();
  for (const ReadOption& option : read_option_table()) {
    std::visit(
        [&](auto field) {
          if (static const ReadOptions kUnset; options.*field != kUnset.*field) {
            set[option.name] = options.*field;
          }
        },
        option.field);
  }
  return set;
}

ReadOptions read_options_from(const json& record) {
  ReadOptions options;
  for (const ReadOption& option : read_option_table()) {
    std::visit([&](auto field) { options.*field = record.value(option.name, options.*field); },
               option.field);
  }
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
