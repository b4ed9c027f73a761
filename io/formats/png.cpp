#include "io/formats/png.hpp"

#include <png.h>

#include <csetjmp>

#include "base/error.hpp"
#include "io/formats/exif.hpp"

namespace vqmorph::io {
namespace {

/// libpng's one-call reader would apply a file's gamma to the samples.
class Decoder {
 public:
  explicit Decoder(Path path)
      : path_(std::move(path)),
        png(png_create_read_struct(
            PNG_LIBPNG_VER_STRING, &error_,
            [](png_structp self, png_const_charp message) {
              *static_cast<std::string*>(png_get_error_ptr(self)) = message;
              png_longjmp(self, 1);
            },
            [](png_structp, png_const_charp) {})),
        info(png_create_info_struct(png)) {}
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { png_destroy_read_struct(&png, &info, nullptr); }

  /// An error jumps out of `calls`, so they must own nothing.
  void run(const auto& calls) {
    if (setjmp(png_jmpbuf(png)) != 0) {  // NOLINT(modernize-avoid-setjmp-longjmp)
      bad_file(path_, "damaged PNG ({})", error_);
    }
    calls();
  }

 private:
  Path path_;
  std::string error_;

 public:
  png_structp png;
  png_infop info;
};

}  // namespace

Raster decode_png(std::string_view file, const Path& path) {
  Decoder decoder(path);
  png_structp png = decoder.png;
  png_infop info = decoder.info;
  decoder.run([&] {
    png_set_read_fn(png, &file, [](png_structp self, png_bytep to, std::size_t count) {
      std::string_view& rest = *static_cast<std::string_view*>(png_get_io_ptr(self));
      if (rest.copy(reinterpret_cast<char*>(to), count) < count) {
        png_error(self, "it is cut short");
      }
      rest.remove_prefix(count);
    });
    png_read_info(png, info);
    png_set_expand(png);
    png_set_interlace_handling(png);
    png_read_update_info(png, info);
  });
  Raster raster{png_get_image_height(png, info), png_get_image_width(png, info),
                png_get_channels(png, info), png_get_bit_depth(png, info) / 8};
  raster.allocate(path);
  std::vector<png_bytep> rows(raster.height);
  for (Index y = 0; y < raster.height; ++y) {
    rows[y] = &raster.bytes[y * raster.width * raster.channels * raster.depth];
  }
  decoder.run([&] {
    png_read_image(png, rows.data());
    png_read_end(png, info);
  });
  png_uint_32 size = 0;
  png_bytep exif = nullptr;
  if (png_get_eXIf_1(png, info, &size, &exif) == 0) {
    return raster;
  }
  return upright(std::move(raster), std::string("Exif\0\0", 6).append(exif, exif + size));
}

std::string encode_png(const Picture& picture, bool quickly) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(picture.width);
  image.height = static_cast<png_uint_32>(picture.height);
  image.format = picture.channels == 3 ? PNG_FORMAT_RGB : PNG_FORMAT_GRAY;
  image.flags = quickly ? PNG_IMAGE_FLAG_FAST : 0;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, picture.pixels.data(), 0,
                                nullptr) == 0) {
    fail("a picture cannot be encoded: {}", std::string(image.message));
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace vqmorph::io
