#pragma once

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

}  // namespace vqmorph::test
