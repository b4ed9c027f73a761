#include "io/images/band_stack.hpp"

#include <cmath>

namespace vqmorph::io {
namespace {

/// From the pixels of one image to another's. Over a cutout, any two WCS differ by no more.
struct Affine {
  PixelPoint origin;
  PixelPoint along_x;
  PixelPoint along_y;

  [[nodiscard]] PixelPoint operator()(double x, double y) const {
    return {origin.x + x * along_x.x + y * along_y.x, origin.y + x * along_x.y + y * along_y.y};
  }
};

Affine map_between(const Stamp& grid, const Wcs& from, const Wcs& to, const std::string& file) {
  const auto carry = [&](double x, double y) {
    const std::optional<PixelPoint> there = to.to_pixel(from.to_sky({x, y}));
    if (!there) {
      bad_file(file, "its bands are of different parts of the sky");
    }
    return *there;
  };
  const double x = static_cast<double>(grid.image.width) / 2;
  const double y = static_cast<double>(grid.image.height) / 2;
  const auto slope = [](PixelPoint low, PixelPoint high, double span) {
    return PixelPoint{(high.x - low.x) / span, (high.y - low.y) / span};
  };
  Affine map{carry(x, y), slope(carry(0, y), carry(2 * x, y), 2 * x),
             slope(carry(x, 0), carry(x, 2 * y), 2 * y)};
  map.origin = map(-x, -y);
  return map;
}

/// Bilinear. The outer half of the edge's pixels is theirs, and beyond that is missing.
double sample(const Image& image, PixelPoint at) {
  const auto right = static_cast<double>(image.width - 1);
  const auto top = static_cast<double>(image.height - 1);
  if (at.x < -0.5 || at.y < -0.5 || at.x > right + 0.5 || at.y > top + 0.5) {
    return NAN;
  }
  const double x = std::clamp(at.x, 0.0, right);
  const double y = std::clamp(at.y, 0.0, top);
  const auto line = [&](double row) {
    const auto pixel = [&](double column) {
      return double{image.at(static_cast<Index>(row), static_cast<Index>(column))};
    };
    return std::lerp(pixel(std::floor(x)), pixel(std::ceil(x)), x - std::floor(x));
  };
  return std::lerp(line(std::floor(y)), line(std::ceil(y)), y - std::floor(y));
}

Image resampled(const Image& image, const Affine& map, Index height, Index width, bool per_area) {
  constexpr double kSame = 0.01;  // Pixels.
  const PixelPoint shift{std::round(map.origin.x), std::round(map.origin.y)};
  const auto shifted = [&](Index x, Index y) {
    const PixelPoint at = map(static_cast<double>(x), static_cast<double>(y));
    return std::hypot(at.x - static_cast<double>(x) - shift.x,
                      at.y - static_cast<double>(y) - shift.y) < kSame;
  };
  if (shifted(0, 0) && shifted(width, 0) && shifted(0, height)) {
    return crop(image, std::llround(shift.y), std::llround(shift.x), height, width);
  }
  const double area = std::abs(map.along_x.x * map.along_y.y - map.along_x.y * map.along_y.x);
  const int fine = static_cast<int>(std::clamp(std::sqrt(area) + 0.75, 1.0, 16.0));
  Image result(height, width);
  for (Index y = 0; y < height * fine; ++y) {
    for (Index x = 0; x < width * fine; ++x) {
      const double value = sample(image, map((static_cast<double>(x) + 0.5) / fine - 0.5,
                                             (static_cast<double>(y) + 0.5) / fine - 0.5));
      result.at(y / fine, x / fine) +=
          static_cast<float>(value * (per_area ? 1 : area) / (fine * fine));
    }
  }
  return result;
}

}  // namespace

Image regridded(const Stamp& band, const Stamp& grid) {
  const Index height = grid.image.height;
  const Index width = grid.image.width;
  Image image = band.wcs && grid.wcs
                    ? resampled(band.image, map_between(grid, *grid.wcs, *band.wcs, band.file),
                                height, width, band.per_area)
                    : band.image;
  if (image.height != height || image.width != width) {
    bad_file(band.file, "its bands differ in size, and have no WCS by which to align them");
  }
  for (float& pixel : band.flux_unit == grid.flux_unit ? std::span<float>() : image.pixels) {
    pixel = static_cast<float>(pixel * (band.flux_unit / grid.flux_unit));
  }
  return image;
}

void stack_bands(Stamp& stamp, const BandChoice& choice, const std::function<Stamp(Index)>& read) {
  Stamp lead = read(choice.wanted.front());
  const auto on_grid = [&](std::span<const Index> bands) {
    std::vector<Image> images;
    for (const Index band : bands) {
      images.push_back(band == choice.wanted.front() ? lead.image : regridded(read(band), lead));
    }
    return images;
  };
  stamp.other_bands = on_grid(std::span(choice.wanted).subspan(1));
  fault_of([&] { stamp.colours = on_grid(choice.colours); });
  stamp.image = std::move(lead.image);
  stamp.flux_unit = lead.flux_unit;
  stamp.per_area = lead.per_area;
  stamp.wcs = std::move(lead.wcs);
  stamp.imaging = std::move(lead.imaging);
  stamp.calibration = lead.calibration;
  stamp.flags |= lead.flags;
}

}  // namespace vqmorph::io
