#include "prep/numbers.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <map>
#include <numeric>

#include "base/error.hpp"

namespace vqmorph {
namespace {

/// Each is about 0 for a usual galaxy, and spreads by about 1. Stored models depend on them.
const auto& known_numbers() {
  using Galaxy = const Circumstances&;
  static const std::map<std::string, double (*)(Galaxy)> kAll{
      {"axis_ratio", [](Galaxy galaxy) { return 4 * (galaxy.axis_ratio - 0.6); }},
      {"radius", [](Galaxy galaxy) { return std::log(galaxy.radius / 8); }},
      {"signal_to_noise",
       [](Galaxy galaxy) { return std::log(std::clamp(galaxy.signal_to_noise, 1.0, 1e4) / 100); }},
      {"seeing",
       [](Galaxy galaxy) {
         return 2 * std::log(std::clamp(galaxy.seeing / galaxy.radius, 0.1, 3.0) / 0.7);
       }},
      {"seeing_known", [](Galaxy galaxy) { return galaxy.seeing > 0 ? 1.0 : 0.0; }},
      {"sky_tone", [](Galaxy galaxy) { return 5 * std::clamp(galaxy.sky_tone, 0.0, 1.0); }},
      {"stretched", [](Galaxy galaxy) { return 2 * galaxy.stretched - 1; }}};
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

Circumstances circumstances_of(const Prepared& galaxy, double seeing, bool stretched) {
  Circumstances known{galaxy.moments.radius * galaxy.scale, galaxy.moments.axis_ratio,
                      galaxy.peak / galaxy.sky.sigma, seeing, stretched ? 1.0 : 0.0};
  if (stretched) {
    const float most = std::reduce(galaxy.view.pixels.begin(), galaxy.view.pixels.end(), 0.F,
                                   [](float a, float b) { return std::fmax(a, b); });
    known.sky_tone = galaxy.sky.level / (std::abs(galaxy.sky.level) + galaxy.peak);
    known.sky_grey = galaxy.sky.level / (most <= 1.001F ? 1 : std::max(most, 255.F));
  }
  return known;
}

bool is_stretched_hard(const Circumstances& galaxy) {
  // In a mild stretch, the darkest pixel is about four times the noise below the sky.
  const double above_black = galaxy.signal_to_noise * galaxy.sky_tone / (1 - galaxy.sky_tone);
  return galaxy.sky_grey > 0.2 && above_black > 5.5 && galaxy.signal_to_noise < 28;
}

void append_numbers(const std::vector<std::string>& names, const Circumstances& galaxy,
                    std::vector<float>& numbers) {
  for (const std::string& name : names) {
    const double value = known_numbers().at(name)(galaxy);
    numbers.push_back(std::isfinite(value) ? static_cast<float>(value) : 0);
  }
}

}  // namespace vqmorph
