#include "io/results/json.hpp"

#include <fmt/ranges.h>

#include <map>
#include <set>

namespace vqmorph::io {

Json as_json(const Provenance& provenance) {
  const Json options = Json::parse(provenance.options, nullptr, false);
  return {{"creator", creator()},
          {"options", options.is_object() ? options : Json()},
          {"seed", provenance.seed},
          {"model_checksum", provenance.model_checksum}};
}

std::string differences(const Json& stored, const Json& given) {
  const auto flat = [](const Json& json) {
    std::map<std::string, std::string> values;
    const Json leaves = json.flatten();
    for (const auto& [path, value] : leaves.items()) {
      if (!value.is_null()) {
        values[path] = as_ascii(value);
      }
    }
    return values;
  };
  const auto before = flat(stored);
  const auto after = flat(given);
  std::set<std::string> changes;
  for (const auto* side : {&before, &after}) {
    for (const auto& entry : *side) {
      const std::string& path = entry.first;
      const auto value = [&](const auto& values) {
        return values.contains(path) ? values.at(path) : "none";
      };
      if (value(before) != value(after)) {
        changes.insert(fmt::format("{} {}, not {}", path.substr(path.rfind('/') + 1), value(before),
                                   value(after)));
      }
    }
  }
  return fmt::format("{}", fmt::join(changes, "; "));
}

}  // namespace vqmorph::io
