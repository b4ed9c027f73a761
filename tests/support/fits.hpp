#pragma once

#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include "io/formats/fits_file.hpp"

namespace vqmorph::test {

/// `count` numbers from `first` up.
inline std::vector<float> ramp(Index count, float first = 0) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

/// Appends an image HDU; `axes` has x first.
inline void add_image(const io::FitsFile& file, std::vector<long> axes, std::vector<float> pixels,
                      const std::string& name = "", int bitpix = FLOAT_IMG) {
  file.call(fits_create_img, bitpix, static_cast<int>(axes.size()), axes.data());
  if (!name.empty()) {
    file.call(fits_update_key_str, "EXTNAME", name.c_str(), nullptr);
  }
  file.call(fits_write_img, TFLOAT, 1, std::ssize(pixels), pixels.data());
}

inline void write_image(const io::Path& path, const std::vector<long>& axes,
                        const std::vector<float>& pixels) {
  io::FitsFile file = io::FitsFile::create(path);
  add_image(file, axes, pixels);
  file.close();
}

/// A square image, and cards for its header.
struct Hdu {
  std::vector<float> pixels;
  std::vector<std::string> cards{};
  int bitpix = FLOAT_IMG;
};

inline void add_cards(const io::FitsFile& file, const std::vector<std::string>& cards) {
  for (const std::string& card : cards) {
    file.call(fits_write_record, card.c_str());
  }
}

/// Makes its folder too.
inline void write_hdus(const io::Path& path, const std::vector<Hdu>& hdus,
                       const std::vector<std::string>& primary = {}) {
  std::filesystem::create_directories(std::filesystem::absolute(path).parent_path());
  io::FitsFile file = io::FitsFile::create(path);
  add_cards(file, primary);
  for (const Hdu& hdu : hdus) {
    const long side = std::lround(std::sqrt(hdu.pixels.size()));
    add_image(file, {side, side}, hdu.pixels, "", hdu.bitpix);
    add_cards(file, hdu.cards);
  }
  file.close();
}

/// East is to the left, and the centre of an image of this side is on the equator at `ra`.
inline std::vector<std::string> wcs_cards(double ra, double side, double arcseconds = 1,
                                          std::vector<std::string> more = {}) {
  more.insert(
      more.end(),
      {"CTYPE1  = 'RA---TAN'", "CTYPE2  = 'DEC--TAN'", fmt::format("CRVAL1  = {}", ra),
       fmt::format("CRPIX1  = {}", side / 2 + 0.5), fmt::format("CRPIX2  = {}", side / 2 + 0.5),
       fmt::format("CDELT1  = {:E}", -arcseconds / 3600),
       fmt::format("CDELT2  = {:E}", arcseconds / 3600)});
  return more;
}

}  // namespace vqmorph::test
