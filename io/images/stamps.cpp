#include "io/images/stamps.hpp"

#include "base/vectorised.hpp"
#include "io/formats/hdf5_file.hpp"
#include "io/formats/jpeg.hpp"
#include "io/formats/png.hpp"
#include "io/images/band_stack.hpp"
#include "io/images/input_files.hpp"

namespace vqmorph::io {
namespace {

VQ_VECTORISED void take_every_third(const std::uint8_t* __restrict bytes, Index count,
                                    float* __restrict pixels) {
  for (Index i = 0; i < count; ++i) {
    pixels[i] = bytes[3 * i];
  }
}

Image channel_of(const Raster& raster, Index colour, const ReadOptions& options) {
  const bool has_alpha = raster.channels % 2 == 0;
  const Range rows = central_span(raster.height, options);
  const Range columns = central_span(raster.width, options);
  Image image(rows.count(), columns.count());
  for (Index y = 0; y < image.height; ++y) {
    if (raster.channels == 3 && raster.depth == 1) {
      take_every_third(
          &raster.bytes[((rows.first + y) * raster.width + columns.first) * 3 + colour],
          image.width, &image.at(y, 0));
      continue;
    }
    for (Index x = 0; x < image.width; ++x) {
      const Index first = ((rows.first + y) * raster.width + columns.first + x) * raster.channels;
      const bool clear = has_alpha && raster.sample(first + raster.channels - 1) == 0;
      image.at(y, x) = clear ? NAN : raster.sample(first + colour);
    }
  }
  return image;
}

void read_picture_stamp(const ImageFile& file, ImageFormat format, const ReadOptions& options,
                        const StampSink& sink) {
  const Path& path = file.path;
  sink.expect(1);
  Stamp stamp{.id = stem_of(path), .file = path, .flags = kNotLinear, .top_down = true};
  if (sink.rows.within(1).count() > 0 && sink.wanted(stamp.id)) {
    stamp.fault = fault_of([&] {
      const auto decode = format == ImageFormat::kPng ? decode_png : decode_jpeg;
      const Raster raster = decode(file.bytes.empty() ? read_file(path) : file.bytes, path);
      stack_bands(
          stamp,
          raster.channels < 3 ? choose_bands(path, {}, 1, options)
                              : choose_channels(path, options, sink.with_colours),
          [&](Index channel) { return Stamp{"", path, channel_of(raster, channel, options)}; });
      stamp.imaging = {.left = central_span(raster.width, options).first,
                       .top = central_span(raster.height, options).first};
    });
    sink.consume(std::move(stamp));
  }
}

}  // namespace

void rescale_extremes(Stamp& stamp) {
  if (const double unit = flux_unit_of(std::span<const float>(stamp.image.pixels));
      unit != 1 && stamp.recipe.empty()) {
    stamp.flux_unit *= unit;
    for_each_band(stamp, [&](Image& band) {
      std::ranges::transform(band.pixels, band.pixels.begin(),
                             [&](float pixel) { return static_cast<float>(pixel / unit); });
    });
  }
}

void require_within_limits(const std::string& file, Index galaxies, Index side) {
  if (side > kMaxSide) {
    bad_file(file, "an image {} pixels across is over the limit, {}", side, kMaxSide);
  }
  if (galaxies > kMaxGalaxiesInFile) {
    bad_file(file, "{} galaxies are over the limit for one file, {}", galaxies, kMaxGalaxiesInFile);
  }
}

ImageFormat format_of(const ImageFile& file) {
  const Path& path = file.path;
  const std::string head(file.bytes.empty() ? read_head(path, 6) : file.bytes.substr(0, 6));
  if (head == "SIMPLE" || is_packed(head)) {
    return ImageFormat::kFits;
  }
  if (head.starts_with("\x89PNG")) {
    return ImageFormat::kPng;
  }
  if (head.starts_with("\xFF\xD8\xFF")) {
    return ImageFormat::kJpeg;
  }
  if (!Hdf5File::recognises(path)) {
    bad_file(path, "not a FITS, HDF5, PNG or JPEG file");
  }
  return ImageFormat::kHdf5;
}

void read_file_stamps(const ImageFile& file, const ReadOptions& options, const StampSink& sink) {
  const Path& path = file.path;
  std::string fault = fault_of([&] {
    if (const ImageFormat format = format_of(file); format == ImageFormat::kFits) {
      read_fits_stamps(file, options, sink);
    } else if (format == ImageFormat::kHdf5) {
      read_hdf5_stamps(path, options, sink);
    } else {
      read_picture_stamp(file, format, options, sink);
    }
  });
  if (!fault.empty() && sink.rows.count() > 0 && sink.wanted(stem_of(path))) {
    sink.consume({stem_of(path), path, {}, std::move(fault)});
  }
}

}  // namespace vqmorph::io
