#include "io/images/bands.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "io/text.hpp"

namespace vqmorph::io {

Texts split_bands(const std::string& text, Index count) {
  Texts names = split(text, " ,;/|");
  if (names.size() == 1 && std::ssize(names.front()) == count) {
    const std::string letters = names.front();
    names.clear();
    for (const char letter : letters) {
      names.emplace_back(1, letter);
    }
  }
  return std::ssize(names) == count ? names : Texts();
}

bool is_band(const std::string& name, const std::string& band) {
  return lower(name) == lower(band) || is_one_of(band, split(lower(name), " -_./"));
}

std::string wanted_band(const ReadOptions& options) {
  if (!options.band.empty()) {
    return options.band;
  }
  return options.usual_band.empty() ? "r" : options.usual_band;
}

Index choose_band(const std::string& file, const Texts& names, Index count,
                  const ReadOptions& options) {
  if (count == 1) {
    return 0;
  }
  if (names.empty() && options.band.empty()) {
    fail("{}: its {} bands have no names; choose one with `band` N (from 0)", file, count);
  }
  const std::string wanted = wanted_band(options);
  const auto matches = [&](const std::string& name) { return is_band(name, wanted); };
  const auto found = std::ranges::count_if(names, matches);
  const Index plane = parse_number<Index>(wanted).value_or(-1);
  if (plane >= 0 && plane < count) {
    return plane;
  }
  if (found != 1) {
    fail("{}: has {} band {}; give `band` a plane from 0 to {}{}{}", file,
         found == 0 ? "no" : "more than one", wanted, count - 1, names.empty() ? "" : " or one of ",
         fmt::join(names, ", "));
  }
  return std::ranges::find_if(names, matches) - names.begin();
}

Index choose_colour(const std::string& file, ReadOptions options) {
  if (options.usual_band.empty() || lower(options.usual_band) == "r") {
    options.usual_band = "green";
  }
  return choose_band(file, {"red", "green", "blue"}, 3, options);
}

}  // namespace vqmorph::io
