#include "io/png.hpp"

#include <png.h>

#include "base/error.hpp"

namespace vqmorph::io {

void write_png(const Path& path, const Picture& picture) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(picture.width);
  image.height = static_cast<png_uint_32>(picture.height);
  image.format = PNG_FORMAT_GRAY;
  if (png_image_write_to_file(&image, path.c_str(), 0, picture.pixels.data(), 0, nullptr) == 0) {
    fail("{}: {}", path.string(), std::string(image.message));
  }
}

}  // namespace vqmorph::io
