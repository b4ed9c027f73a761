#include "io/images/bad_pixels.hpp"

#include <fmt/format.h>

#include <array>

#include "io/images/bands.hpp"
#include "io/images/surveys.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

using Bits = std::uint64_t;

/// The bits that a header gives names: by cards such as MP_SAT = 1, which is the bit's place, or
/// MSKN0001 = 'SATURATED' with MSKM0001 = 2, which is its value.
std::map<std::string, Bits> named_planes(const FitsHeader& header) {
  std::map<std::string, Bits> planes;
  const auto at = [](double place) {
    return place >= 0 && place < 64 ? Bits{1} << static_cast<unsigned>(place) : 0;
  };
  for (const FitsHeader* part = &header; part != nullptr; part = part->parent()) {
    for (const FitsHeader::Card& card : part->cards()) {
      if (card.key.starts_with("MP_")) {
        planes.emplace(card.key.substr(3), at(card.number().value_or(-1)));
      } else if (const auto number = card.key.starts_with("MSKN")
                                         ? parse_number<unsigned>(card.key.substr(4))
                                         : std::nullopt) {
        const auto value = part->number("MSKM" + card.key.substr(4));
        planes.emplace(upper(card.text()), at(value ? std::log2(std::abs(*value)) : *number));
      }
    }
  }
  return planes;
}

/// A null cell of a mask says nothing.
Bits bits_of(double value) {
  return std::abs(value) < 0x1p63 ? static_cast<Bits>(static_cast<std::int64_t>(value)) : 0;
}

/// Those that are set on all the 5x5 pixels at the centre.
Bits bits_on_centre(std::span<const double> plane, const Image& image) {
  Bits bits = ~Bits{0};
  for (Index y = image.height / 2 - 2; y <= image.height / 2 + 2; ++y) {
    for (Index x = image.width / 2 - 2; x <= image.width / 2 + 2; ++x) {
      const double value = image.contains(y, x) ? plane[y * image.width + x] : NAN;
      bits &= std::isnan(value) ? bits : bits_of(value);
    }
  }
  return bits;
}

}  // namespace

Role role_of_word(const std::string& word) {
  const auto is = [&](auto... names) { return is_one_of(word, std::array{names...}); };
  if (is("wgt", "wht", "wt", "weight", "weights", "wtmap", "ivar", "invvar", "oow")) {
    return Role::kWeight;
  }
  if (is("dq", "dqmask", "bpm", "ood")) {
    return Role::kQuality;
  }
  if (is("mask", "msk", "flag", "flags", "flg")) {
    return Role::kMask;
  }
  if (is("maskbits")) {
    return Role::kMaskBits;
  }
  return is("err", "error", "uncert", "sigma", "rms", "noise", "var", "variance", "con", "ctx",
            "psf", "bkg", "sky", "seg", "segmap", "nexp", "expmap", "model", "blobmodel", "resid",
            "chi2", "depth", "psfdepth", "galdepth", "psfsize")
             ? Role::kOther
             : Role::kScience;
}

bool is_science_word(const std::string& word) {
  return is_one_of(word, std::array{"sci", "science", "img", "image", "ooi"});
}

Role role_of(const FitsHeader& header) {
  const std::string name = header.own_text("EXTNAME");
  if (lower(name) == "sci") {
    return Role::kScience;
  }
  for (const Survey& survey : surveys()) {
    if (std::ranges::any_of(survey.unused_hdus, [&](const std::string& pattern) {
          return matches_pattern(name, pattern);
        })) {
      return Role::kOther;
    }
  }
  for (const std::string& word :
       split(fmt::format("{} {} {} {} {}", name, header.own_text("EXTTYPE"),
                         header.own_text("IMAGETYP"), header.own_text("IMTYPE"),
                         header.text("PRODTYPE")),
             " -_.")) {
    if (const Role role = role_of_word(word); role != Role::kScience) {
      return role;
    }
  }
  return Role::kScience;
}

BadPixelRule BadPixelRule::of(Role role, const Path& file, const FitsHeader& header,
                              const std::string& band) {
  if (role == Role::kWeight) {
    return {.by_weight = true};
  }
  const std::map<std::string, Bits> planes = named_planes(header);
  for (const Survey& survey : surveys()) {
    for (const Survey::Mask& mask :
         survey.has_hdu(file, header, role) ? survey.masks : std::span<const Survey::Mask>()) {
      if ((mask.band.empty() || is_band(band, std::string(mask.band))) &&
          (mask.bad_planes.empty() ||
           std::ranges::any_of(mask.bad_planes,
                               [&](const std::string& name) { return planes.contains(name); }))) {
        Bits bits = mask.bad;
        for (const std::string& name : mask.bad_planes) {
          bits |= planes.contains(name) ? planes.at(name) : 0;
        }
        return {.bits = bits, .certain = mask.certain};
      }
    }
  }
  return {.certain = role == Role::kQuality};
}

void BadPixelRule::apply(std::span<const double> plane, Image& image) const {
  Bits bad = bits;
  bool zero_is_bad = by_weight;
  if (!certain) {
    const Bits central = bits_on_centre(plane, image);
    bad &= ~central;
    // Some masks are 1 where a pixel is good.
    const auto ones = std::ranges::count(plane, 1.0);
    zero_is_bad = central == 1 && ones > 9 * std::ranges::count(plane, 0.0);
  }
  for (std::size_t i = 0; i < plane.size(); ++i) {
    if (zero_is_bad ? plane[i] == 0 || std::isnan(plane[i]) : (bits_of(plane[i]) & bad) != 0) {
      image.pixels[i] = NAN;
    }
  }
}

void mask_saturated(Image& image, double level) {
  const auto saturated = [&](float pixel) { return pixel >= level; };
  if (level > 0 && 4 * std::ranges::count_if(image.pixels, saturated) < std::ssize(image.pixels)) {
    std::ranges::replace_if(image.pixels, saturated, NAN);
  }
}

}  // namespace vqmorph::io
