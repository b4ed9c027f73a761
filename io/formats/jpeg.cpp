#include "io/formats/jpeg.hpp"

#include <turbojpeg.h>

#include <memory>

#include "io/formats/exif.hpp"

namespace vqmorph::io {

Raster decode_jpeg(std::string_view file, const Path& path) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(file.data());
  const std::unique_ptr<void, int (*)(tjhandle)> decoder(tjInitDecompress(), tjDestroy);
  const auto check = [&](int status) {
    if (status != 0) {
      bad_file(path, "damaged or unsupported JPEG ({})", tjGetErrorStr2(decoder.get()));
    }
  };
  int width = 0;
  int height = 0;
  int sampling = 0;
  int space = 0;
  check(tjDecompressHeader3(decoder.get(), bytes, file.size(), &width, &height, &sampling, &space));
  const bool grey = space == TJCS_GRAY;
  Raster raster{height, width, grey ? 1 : 3};
  raster.allocate(path);
  // A file that is cut short gets only a warning, and grey for the rest of its pixels.
  check(tjDecompress2(decoder.get(), bytes, file.size(), raster.bytes.data(), width, 0, height,
                      grey ? TJPF_GRAY : TJPF_RGB,
                      TJFLAG_ACCURATEDCT | TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS));
  return upright(std::move(raster), file);
}

}  // namespace vqmorph::io
