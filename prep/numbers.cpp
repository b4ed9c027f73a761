#include "prep/numbers.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <map>

#include "base/error.hpp"

namespace vqmorph {
namespace {

/// Each is about 0 for a usual galaxy, and spreads by about 1. Stored models depend on them.
const std::map<std::string, double (*)(const Prepared&)>& known_numbers() {
  static const std::map<std::string, double (*)(const Prepared&)> kAll{
      {"axis_ratio", [](const Prepared& galaxy) { return 4 * (galaxy.moments.axis_ratio - 0.6); }},
      {"radius",
       [](const Prepared& galaxy) { return std::log(galaxy.moments.radius * galaxy.scale / 8); }},
      {"signal_to_noise", [](const Prepared& galaxy) {
         return std::log(std::clamp(galaxy.peak / galaxy.sky.sigma, 1.0, 1e4) / 100);
       }}};
  return kAll;
}

}  // namespace

void require_known_numbers(const std::vector<std::string>& names, const Preprocessing& settings) {
  std::vector<std::string> known;
  for (const auto& entry : known_numbers()) {
    known.push_back(entry.first);
  }
  for (const std::string& name : names) {
    if (!known_numbers().contains(name) || std::ranges::count(names, name) > 1) {
      fail<InvalidOption>("'numbers' has {}, and may have each of {} once", name,
                          fmt::join(known, ", "));
    }
    if (!is_standardised(settings.method)) {
      fail<InvalidOption>("'numbers' are not measured for the {} recipe's stamps",
                          settings.method->name);
    }
  }
}

void append_numbers(const std::vector<std::string>& names, const Prepared& galaxy,
                    std::vector<float>& numbers) {
  for (const std::string& name : names) {
    const double value = known_numbers().at(name)(galaxy);
    numbers.push_back(std::isfinite(value) ? static_cast<float>(value) : 0);
  }
}

}  // namespace vqmorph
