#include "io/images/bands.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include "base/error.hpp"
#include "io/formats/fits_header.hpp"
#include "io/images/surveys.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

/// Without what marks a version of a filter: r', rp, r2 and rband are r.
std::string bare(std::string word) {
  word = lower(word);
  const bool marked = word.size() > 1 &&
                      std::string_view("ugrizy").find(word[0]) != std::string::npos &&
                      is_one_of(word.substr(1), std::array{"'", "*", "p", "2", "band"});
  return marked ? word.substr(0, 1) : word;
}

bool is_clear(const std::string& filter) {
  return filter.empty() || lower(filter).starts_with("clear") ||
         is_one_of(filter, std::array{"n/a", "none", "open", "unknown", "blank", "empty"});
}

Index plane_of(const std::string& file, const Texts& names, Index count, const std::string& band) {
  if (const Index plane = parse_number<Index>(band).value_or(-1); plane >= 0 && plane < count) {
    return plane;
  }
  // An exact name tells R from r.
  const bool exact = std::ranges::count(names, band) == 1;
  const auto matches = [&](const std::string& name) {
    return exact ? name == band : is_band(name, band);
  };
  if (const auto found = std::ranges::count_if(names, matches); found != 1) {
    fail("{}: has {} band {}; give `band` a plane from 0 to {}{}{}", file,
         found == 0 ? "no" : "more than one", band, count - 1, names.empty() ? "" : " or one of ",
         fmt::join(names, ", "));
  }
  return std::ranges::find_if(names, matches) - names.begin();
}

/// Three neighbours in wavelength, about the first of the chosen bands, with the longest first.
std::vector<Index> colours_about(const Texts& names, const std::vector<Index>& chosen) {
  std::vector<Index> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  order = chosen.size() >= 3 ? chosen : order;
  const auto wavelength = [&](Index plane) { return wavelength_of(plain_band(names[plane])); };
  std::erase_if(order, [&](Index plane) { return !wavelength(plane); });
  if (order.size() < 3) {
    return {};
  }
  std::ranges::stable_sort(order, {}, wavelength);
  const Index middle = std::clamp<Index>(std::ranges::find(order, chosen.front()) - order.begin(),
                                         1, std::ssize(order) - 2);
  return {order[middle + 1], order[middle], order[middle - 1]};
}

}  // namespace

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
  return lower(name) == lower(band) || plain_band(name) == plain_band(band) ||
         is_one_of(band, split(lower(name), " -_./"));
}

std::optional<double> wavelength_of(const std::string& word) {
  static const std::map<std::string, double> kKnown{
      {"fuv", 0.15},   {"nuv", 0.23}, {"u", 0.36}, {"b", 0.44},   {"blue", 0.45}, {"g", 0.48},
      {"green", 0.54}, {"v", 0.55},   {"r", 0.62}, {"red", 0.65}, {"vis", 0.72},  {"i", 0.76},
      {"z", 0.9},      {"y", 1},      {"j", 1.25}, {"h", 1.65},   {"ks", 2.15},   {"k", 2.2},
      {"w1", 3.4},     {"w2", 4.6},   {"w3", 12},  {"w4", 22}};
  const std::string name = bare(word);
  if (const auto found = kKnown.find(name); found != kKnown.end()) {
    return found->second;
  }
  if (!name.starts_with('f')) {
    return std::nullopt;
  }
  const std::size_t start = name.starts_with("fq") || name.starts_with("fr") ? 2 : 1;
  const std::size_t end = std::min(name.find_first_not_of("0123456789", start), name.size());
  const double number = parse_number<double>(name.substr(start, end - start)).value_or(0);
  for (const Survey& survey : surveys()) {
    if (is_one_of(name, survey.filters)) {
      return number * survey.nanometres / 1000;
    }
  }
  // Other filters count nanometres, as F814W does, if that puts them between 218 and 999, or if
  // they are of a kind that only the optical has. The rest count tens of them, as F160W does.
  const bool optical = start == 2 || is_one_of(name.substr(end), std::array{"lp", "x", "bw"});
  if ((end - start == 3 || end - start == 4) &&
      (is_one_of(name.substr(end), std::array{"w", "m", "n", "lp", "x", "bw", "w2"}))) {
    return number / (optical || (number >= 218 && number < 1000) ? 1000 : 100);
  }
  return std::nullopt;
}

std::string plain_band(const std::string& name) {
  std::string known;
  for (const std::string& word : split(name, " -_./;")) {
    if (wavelength_of(word) && !known.empty()) {
      return lower(name);
    }
    known = wavelength_of(word) ? bare(word) : known;
  }
  return known.empty() ? lower(name) : known;
}

std::string band_of(const FitsHeader& header) {
  // JWST's pupil wheel holds the narrow filters, and all of NIRISS's short ones.
  if (std::string pupil = header.text("PUPIL"); wavelength_of(pupil)) {
    return pupil;
  }
  // A cube's FILTER1, FILTER2 and so on name its planes. An image's are its two wheels.
  const bool flat =
      header.number(header.own("ZIMAGE") != nullptr ? "ZNAXIS3" : "NAXIS3").value_or(1) == 1;
  for (const std::string_view key : {"FILTER", "BAND", "FPA.FILTER", "ESO INS FILT1 NAME",
                                     "FILTNAM", "FILTNAM1", "FILTNAM2", "FILTER1", "FILTER2"}) {
    if (std::string name = header.text(key);
        !is_clear(name) && (flat || !key.starts_with("FILTER") || key == "FILTER")) {
      return name;
    }
  }
  return "";
}

Texts named_bands(const ReadOptions& options) {
  Texts bands = split(options.band.empty() ? options.usual_band : options.band, ",");
  for (std::string& band : bands) {
    band = std::string(trim(band));
  }
  return bands.empty() ? Texts{"r"} : bands;
}

Texts wanted_bands(const ReadOptions& options) {
  Texts bands = named_bands(options);
  std::ranges::stable_partition(bands, [](const std::string& band) {
    return is_one_of(plain_band(band), std::array{"r", "green"});
  });
  return bands;
}

std::optional<std::string> missing_band(const Texts& names, const ReadOptions& options) {
  for (const std::string& band : wanted_bands(options)) {
    const Index plane = parse_number<Index>(band).value_or(-1);
    if ((plane < 0 || plane >= std::ssize(names)) &&
        std::ranges::none_of(names, [&](const std::string& name) { return is_band(name, band); })) {
      return band;
    }
  }
  return std::nullopt;
}

BandChoice choose_bands(const std::string& file, const Texts& names, Index count,
                        const ReadOptions& options, bool with_colours) {
  const Texts wanted = wanted_bands(options);
  if (count == 1) {
    if (wanted.size() > 1) {
      bad_file(file, "has one band, and {} are wanted", fmt::join(named_bands(options), ", "));
    }
    if (!options.band.empty() && !names.empty() && !names[0].empty() &&
        missing_band(names, options)) {
      bad_file(file, "its band is {}, and not {}", names[0], options.band);
    }
    return {};
  }
  if (names.empty() && options.band.empty() && !parse_number<Index>(wanted.front())) {
    fail("{}: its {} bands have no names; choose one with `band` N (from 0)", file, count);
  }
  BandChoice choice{.wanted = {}};
  for (const std::string& band : wanted) {
    choice.wanted.push_back(plane_of(file, names, count, band));
  }
  if (with_colours && !names.empty()) {
    choice.colours = colours_about(names, choice.wanted);
  }
  return choice;
}

BandChoice choose_channels(const std::string& file, ReadOptions options, bool with_colours) {
  if (options.usual_band.empty() || lower(options.usual_band) == "r") {
    options.usual_band = "green";
  }
  return choose_bands(file, {"red", "green", "blue"}, 3, options, with_colours);
}

}  // namespace vqmorph::io
