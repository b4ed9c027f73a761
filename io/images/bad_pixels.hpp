// What each survey's weights and masks say of a pixel.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "base/image.hpp"
#include "io/files.hpp"
#include "io/formats/fits_header.hpp"
#include "io/images/role.hpp"

namespace vqmorph::io {

/// By one word of an HDU's name, such as WHT or DQ.
Role role_of_word(const std::string& word);
/// By the cards that say what an HDU holds.
Role role_of(const FitsHeader& header);

/// Whether a word of a name says only that it is of a science image, as SCI does.
bool is_science_word(const std::string& word);

/// How to read a plane of weights or of bits.
struct BadPixelRule {
  bool by_weight = false;
  std::uint64_t bits = ~std::uint64_t{0};
  bool certain = true;  ///< Otherwise a bit that covers the galaxy is taken to mark a source.

  /// `band` is that of the science image.
  static BadPixelRule of(Role role, const Path& file, const FitsHeader& header,
                         const std::string& band);

  /// Makes the bad pixels missing. `plane` has a number for each.
  void apply(std::span<const double> plane, Image& image) const;
};

/// Makes missing the pixels at or over the level, unless so many are that it must be of other data.
void mask_saturated(Image& image, double level);

}  // namespace vqmorph::io
