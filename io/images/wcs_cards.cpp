#include "io/images/wcs_cards.hpp"

#include <fnmatch.h>

#include <map>

#include "io/files.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

using Card = FitsHeader::Card;

bool matches(const std::string& key, std::initializer_list<const char*> patterns) {
  return std::ranges::any_of(patterns, [&](const char* pattern) {
    return key[0] == pattern[0] && fnmatch(pattern, key.c_str(), 0) == 0;
  });
}

/// An HDU's cards, and the primary header's if the WCS is left there or INHERIT asks for them.
class Cards {
 public:
  explicit Cards(const FitsHeader& header)
      : header_(&header),
        inherits_(header.parent() != nullptr &&
                  (header.own("CTYPE1") == nullptr || header.own_text("INHERIT") == "T")) {}

  [[nodiscard]] std::string text(std::string_view key) const {
    return upper(inherits_ ? header_->text(key) : header_->own_text(key));
  }

  void for_each(const auto& visit) const {
    if (inherits_) {
      std::ranges::for_each(header_->parent()->cards(), visit);
    }
    std::ranges::for_each(header_->cards(), visit);
  }

 private:
  const FitsHeader* header_;
  bool inherits_;
};

SkySystem system_of(const std::string& file, const Cards& cards, const std::string& axis) {
  using enum SkySystem::Kind;
  if (matches(axis, {"GLON*", "GLAT*"})) {
    return {kGalactic};
  }
  const std::string name = cards.text(cards.text("RADESYS").empty() ? "RADECSYS" : "RADESYS");
  const bool by_epoch = cards.text("EQUINOX").empty();
  const std::string written = cards.text(by_epoch ? "EPOCH" : "EQUINOX");
  const std::optional<double> equinox =
      parse_number<double>(trim(replaced(written, "D", "E"), "JB+"));
  const bool ecliptic = matches(axis, {"ELON*", "ELAT*"});
  if (!ecliptic && (name == "ICRS" || name == "J2000")) {
    return {};
  }
  if (!name.empty() && name != "FK4" && name != "FK5" && name != "ICRS") {
    bad_file(file, "its RADESYS is {}, and not ICRS, FK5 or FK4", name);
  }
  // EPOCH is the old name of EQUINOX, but is also used for the date of observation.
  if (!written.empty() && (!equinox || *equinox < 1800 || *equinox > 2200 ||
                           (by_epoch && equinox != 1950 && equinox != 2000))) {
    bad_file(file, "its {} is {}, which may not be an equinox; set EQUINOX",
             by_epoch ? "EPOCH" : "EQUINOX", written);
  }
  if (ecliptic) {
    return {kEcliptic, equinox.value_or(2000)};
  }
  const bool fk4 =
      name == "FK4" || (name.empty() && !written.starts_with('J') && equinox.value_or(2000) < 1984);
  return {fk4 ? kFk4 : kFk5, equinox.value_or(fk4 ? 1950 : 2000)};
}

/// The cards that hold plain numbers, by their present names.
std::map<std::string, double> numbers_of(const std::string& file, const Cards& cards, bool sip) {
  std::map<std::string, double> numbers;
  cards.for_each([&](const Card& card) {
    std::string key = card.key;
    if (matches(key, {"PC00[12]00[12]", "CD00[12]00[12]"})) {
      key = fmt::format("{}{}_{}", key.substr(0, 2), key[4], key[7]);
    }
    // Drizzled mosaics keep the SIP terms that they have already applied, and TPV repeats them.
    if (matches(key, {"CRVAL[12]", "CRPIX[12]", "CDELT[12]", "CROTA[12]", "CD[12]_[12]",
                      "PC[12]_[12]", "LONPOLE", "LATPOLE", "PROJP[0-9]"}) ||
        (sip ? matches(key, {"A_[0-9O]*", "B_[0-9O]*", "AP_[0-9O]*", "BP_[0-9O]*"})
             : matches(key, {"PV[12]_[0-9]", "PV[12]_[0-9][0-9]"}))) {
      const std::optional<double> value = card.number();
      if (!value || !std::isfinite(*value)) {
        bad_file(file, "its WCS card {} is '{}', which is not a number", card.key, card.text());
      }
      numbers[key] = *value;
    }
  });
  return numbers;
}

}  // namespace

WcsCards wcs_cards(const std::string& file, const FitsHeader& header) {
  const Cards cards(header);
  const std::string axis = cards.text("CTYPE1");
  const bool plate = axis.empty() && !cards.text("AMDX1").empty();
  if (!plate &&
      (axis.size() < 8 || !matches(axis, {"RA--*", "DEC-*", "GLON*", "GLAT*", "ELON*", "ELAT*"}))) {
    return {};
  }
  const std::map<std::string, double> numbers = numbers_of(file, cards, axis.ends_with("-SIP"));
  const auto has = [&](std::initializer_list<const char*> patterns) {
    return std::ranges::any_of(numbers,
                               [&](const auto& card) { return matches(card.first, patterns); });
  };
  if (!plate && !has({"CD[12]_[12]", "CDELT[12]", "PC[12]_[12]"})) {
    bad_file(file, "its WCS has no pixel scale, in CD or CDELT cards");
  }
  WcsCards result{"", system_of(file, cards, plate ? "RA" : axis)};
  const auto add = [&](const std::string& record) {
    result.cards += fmt::format("{:<80.80}", record);
  };
  add("NAXIS   = 2");
  for (const auto& [key, value] : numbers) {
    add(fmt::format("{:<8}= {:.17G}", key, value));
  }
  // SCAMP writes the polynomial of TPV under the name TAN.
  const bool scamp = axis.ends_with("-TAN") && has({"PV2_*", "PV1_[5-9]", "PV1_??"});
  for (const std::string key : {"CTYPE1", "CTYPE2", "CUNIT1", "CUNIT2"}) {
    if (const std::string value = cards.text(key); !value.empty()) {
      const std::string type = scamp ? replaced(value, "-TAN", "-TPV") : value;
      add(fmt::format("{:<8}= '{}'", key, key[1] == 'T' ? type : lower(value)));
    }
  }
  // WCSLIB cannot apply Hubble's lookup tables, and writes out of bounds if it is asked to. They
  // move a galaxy by a fraction of a pixel.
  const bool lookup = cards.text("CPDIS1") == "LOOKUP" || cards.text("CPDIS2") == "LOOKUP" ||
                      cards.text("CQDIS1") == "LOOKUP" || cards.text("CQDIS2") == "LOOKUP";
  const bool iraf = axis.ends_with("-TNX") || axis.ends_with("-ZPX");
  cards.for_each([&](const Card& card) {
    if ((iraf && matches(card.key, {"WAT[12]_*"})) ||
        (!lookup && matches(card.key, {"C[PQ]DIS[12]", "D[PQ][12]"})) ||
        (plate &&
         matches(card.key, {"AMD[XY]*", "PLT*", "PPO*", "CNPIX?", "XPIXELSZ", "YPIXELSZ"}))) {
      add(card.record);
    }
  });
  return result;
}

}  // namespace vqmorph::io
