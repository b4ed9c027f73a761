#include "io/formats/exif.hpp"

#include <libexif/exif-data.h>

#include <algorithm>
#include <memory>

namespace vqmorph::io {
namespace {

/// From 1, for a picture that is upright, to 8.
int orientation_in(std::string_view exif) {
  const std::unique_ptr<ExifData, void (*)(ExifData*)> data(exif_data_new(), exif_data_unref);
  exif_data_unset_option(data.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
  exif_data_load_data(data.get(), reinterpret_cast<const unsigned char*>(exif.data()),
                      static_cast<unsigned>(exif.size()));
  const ExifEntry* entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  return entry != nullptr && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2
             ? exif_get_short(entry->data, exif_data_get_byte_order(data.get()))
             : 1;
}

}  // namespace

Raster upright(Raster stored, std::string_view exif) {
  const int orientation = orientation_in(exif);
  if (orientation < 2 || orientation > 8) {
    return stored;
  }
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool from_bottom =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Raster shown = stored;
  if (transposed) {
    std::swap(shown.height, shown.width);
  }
  const Index size = stored.channels * stored.depth;
  for (Index y = 0; y < shown.height; ++y) {
    for (Index x = 0; x < shown.width; ++x) {
      Index row = transposed ? x : y;
      Index column = transposed ? y : x;
      row = from_bottom ? stored.height - 1 - row : row;
      column = from_right ? stored.width - 1 - column : column;
      std::copy_n(&stored.bytes[(row * stored.width + column) * size], size,
                  &shown.bytes[(y * shown.width + x) * size]);
    }
  }
  return shown;
}

}  // namespace vqmorph::io
