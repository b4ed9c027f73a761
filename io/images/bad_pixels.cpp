#include "io/images/bad_pixels.hpp"

#include <fmt/format.h>

#include <array>

#include "io/images/bands.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

using Bits = std::uint64_t;

Bits bits_at(std::initializer_list<unsigned> places) {
  Bits bits = 0;
  for (const unsigned place : places) {
    bits |= Bits{1} << place;
  }
  return bits;
}

/// HSC and Rubin name their bits in the header. Most mark sources or warnings: DETECTED is on every
/// galaxy. CR is on a tenth of a coadd, whose pixels are already mended.
Bits named_bits(const FitsHeader& header) {
  Bits bits = 0;
  for (const char* key : {"MP_BAD", "MP_SAT", "MP_NO_DATA", "MP_UNMASKEDNAN"}) {
    if (const double place = header.number(key).value_or(-1); place >= 0 && place < 64) {
      bits |= bits_at({static_cast<unsigned>(place)});
    }
  }
  return bits;
}

/// SATUR and ALLMASK of the band. The others mark bright stars and large galaxies.
Bits legacy_bits(const std::string& band) {
  if (is_band(band, "g") || is_band(band, "z")) {
    return is_band(band, "g") ? bits_at({2, 5}) : bits_at({4, 7});
  }
  return is_band(band, "i") ? bits_at({14, 15}) : bits_at({3, 6});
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

Role role_of(const FitsHeader& header) {
  const std::string name = header.own_text("EXTNAME");
  if (lower(name) == "sci") {
    return Role::kScience;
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

BadPixelRule BadPixelRule::of(Role role, const FitsHeader& header, const std::string& band) {
  if (role == Role::kWeight) {
    return {.by_weight = true};
  }
  if (role == Role::kMaskBits) {
    return {.bits = legacy_bits(band)};
  }
  if (const Bits bits = named_bits(header); bits != 0) {
    return {.bits = bits};
  }
  const std::string telescope = upper(header.text("TELESCOP"));
  if (telescope == "JWST" || telescope == "ROMAN") {
    return {.bits = bits_at({0})};  // DO_NOT_USE.
  }
  if (telescope == "HST") {
    // Warm and stable hot pixels are calibrated. So are the infrared's blobs and cosmic rays.
    return {.bits =
                ~(bits_at({4, 5, 6}) | (header.text("DETECTOR") == "IR" ? bits_at({9, 13}) : 0))};
  }
  if (upper(header.own_text("EXTNAME")) == "MSK") {
    // The Dark Energy Survey's STAR, SUSPECT, FIXED, NEAREDGE and TAPEBUMP are only warnings.
    return {.bits = ~bits_at({5, 11, 12, 13, 14}), .certain = false};
  }
  if (!header.text("FPA.FILTER").empty()) {
    // Pan-STARRS's bits from SUSPECT up are advice, but for CONV.BAD.
    return {.bits = 0x7f | bits_at({13}), .certain = false};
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
