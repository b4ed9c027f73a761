#include "io/images/fits_planes.hpp"

#include <cmath>
#include <numbers>
#include <tuple>

#include "io/images/field_stars.hpp"
#include "io/images/psf_image.hpp"

namespace vqmorph::io {
namespace {

template <class T>
std::vector<T> read_window(const FitsFile& file, const ImageHdu& hdu, Index plane, Range rows,
                           Range columns) {
  std::vector<long> first{columns.first + 1, rows.first + 1};
  std::vector<long> last{columns.last, rows.last};
  for (std::size_t axis = 2; axis < hdu.axes.size(); ++axis) {
    first.push_back(plane % hdu.axes[axis] + 1);
    last.push_back(first.back());
    plane /= hdu.axes[axis];
  }
  std::vector<long> step(first.size(), 1);
  std::vector<T> values(rows.count() * columns.count());
  // With no null value, BLANK pixels and NaNs in compressed tiles would read as plausible numbers.
  T null = NAN;
  int any_null = 0;
  std::ignore = file.move_to(hdu.number);
  file.call(fits_read_subset, std::is_same_v<T, float> ? TFLOAT : TDOUBLE, first.data(),
            last.data(), step.data(), &null, values.data(), &any_null);
  if (hdu.softening > 0) {
    for (T& value : values) {
      value = static_cast<T>(hdu.offset +
                             2 * hdu.softening * std::sinh(value * std::numbers::ln10 / 2.5));
    }
  }
  return values;
}

/// Of a window, in a unit that suits a float, which is all that a fit needs of them.
Image variances(const std::vector<double>& values, Index width, int power) {
  const double unit = flux_unit_of(std::span(values));
  Image image(std::ssize(values) / width, width);
  std::ranges::transform(values, image.pixels.begin(), [=](double value) {
    const auto own = static_cast<float>(value / unit);
    const float raised = power == 1 ? own : own * own;
    return power < 0 ? 1 / own : raised;
  });
  return image;
}

}  // namespace

std::vector<Range> fields_along(Index length) {
  constexpr Index kLongest = 2048;
  const Index count = ceil_div(length, kLongest);
  std::vector<Range> fields;
  fields.reserve(count);
  for (Index i = 0; i < count; ++i) {
    fields.push_back({length * i / count, length * (i + 1) / count});
  }
  return fields;
}

PlaneReader::~PlaneReader() {
  for (const auto& [file, number] : numbers_) {
    if (!wanted_later_) {
      caches_->tiles.forget(number);
    }
  }
}

template <class T>
std::vector<T> PlaneReader::window(const ImageHdu& hdu, Index plane, Range rows, Range columns) {
  constexpr Index kSmallestTile = 256;
  // A file that is not compressed is read several times as fast in long runs as in short ones.
  const bool compressed = hdu.tile_width > 0;
  const Index width = compressed ? hdu.tile_width : std::min<Index>(hdu.width(), 8192);
  const Index height = compressed ? hdu.tile_height : 16;
  const auto fits = [](Index pixels) {
    return 2 * pixels * Index{sizeof(T)} < TileCache::capacity();
  };
  if (caches_ == nullptr || width * height < kSmallestTile || !fits(width * height) ||
      !(compressed || (crowded_ && fits(hdu.width() * hdu.height())))) {
    return read_window<T>(open(hdu.file), hdu, plane, rows, columns);
  }
  if (!numbers_.contains(hdu.file)) {
    numbers_[hdu.file] = caches_->tiles.number_of(hdu.file);
  }
  TileCache::Key key{numbers_[hdu.file], hdu.number, plane, std::is_same_v<T, float> ? 0U : 1U, 0};
  std::vector<T> values(rows.count() * columns.count());
  for (Index top = rows.first / height * height; top < rows.last; top += height) {
    for (Index left = columns.first / width * width; left < columns.last; left += width) {
      const Range down{top, std::min(top + height, hdu.height())};
      const Range across{left, std::min(left + width, hdu.width())};
      key.tile = top * hdu.width() + left;
      const auto tile = caches_->tiles.get(
          key, [&] { return read_window<T>(open(hdu.file), hdu, plane, down, across); });
      const Index first = std::max(left, columns.first);
      for (Index y = std::max(top, rows.first); y < std::min(down.last, rows.last); ++y) {
        std::copy_n(&std::get<std::vector<T>>(*tile)[(y - top) * across.count() + first - left],
                    std::min(across.last, columns.last) - first,
                    &values[(y - rows.first) * columns.count() + first - columns.first]);
      }
    }
  }
  return values;
}

const FitsFile& PlaneReader::open(const std::string& path) {
  if (!files_.contains(path)) {
    files_.emplace(path, caches_ != nullptr ? caches_->unpacked.open(path, wanted_later_)
                                            : FitsFile::open(path));
  }
  return files_.at(path);
}

const FitsFile& PlaneReader::open(const ImageFile& file) {
  if (!file.bytes.empty()) {
    files_.emplace(file.path, FitsFile::open(file.path, file.bytes, nullptr));
  }
  return open(file.path.string());
}

const std::optional<Wcs>& PlaneReader::wcs_of(const ImageHdu& hdu) {
  const std::pair key(hdu.file, hdu.number);
  if (!systems_.contains(key)) {
    const FitsFile& file = open(hdu.file);
    std::ignore = file.move_to(0);
    const auto primary = hdu.number > 0 ? std::make_shared<const FitsHeader>(file) : nullptr;
    std::ignore = file.move_to(hdu.number);
    systems_.emplace(key, Wcs::of(hdu.file, FitsHeader(file, primary)));
  }
  return systems_.at(key);
}

Stamp PlaneReader::read(const Plane& plane, Range rows, Range columns) {
  const ImageHdu& hdu = plane.hdu;
  const Range down{std::max<Index>(rows.first, 0), std::min(rows.last, hdu.height())};
  const Range across{std::max<Index>(columns.first, 0), std::min(columns.last, hdu.width())};
  Stamp stamp{.id = "", .file = hdu.file, .flags = hdu.flags(), .per_area = hdu.per_area};
  Image& image = stamp.image;
  if (hdu.bitpix == DOUBLE_IMG) {
    set_pixels(stamp, window<double>(hdu, plane.index, down, across), across.count());
  } else {
    set_pixels(stamp, window<float>(hdu, plane.index, down, across), across.count());
  }
  mask_saturated(image, hdu.saturation / stamp.flux_unit);
  image = crop(std::move(image), rows.first - down.first, columns.first - across.first,
               rows.count(), columns.count());
  for (const auto& [marks, index, rule] : plane.marks) {
    // In double precision, which holds all 32 bits of a mask.
    const auto part = window<double>(marks, index, down, across);
    std::vector<double> values(image.pixels.size(), NAN);
    for (Index y = 0; y < down.count(); ++y) {
      std::copy_n(
          &part[y * across.count()], across.count(),
          &values[(y + down.first - rows.first) * image.width + across.first - columns.first]);
    }
    rule.apply(values, image);
    if (rule.by_weight && !plane.noise) {
      stamp.imaging.variance = variances(part, across.count(), -1);
    }
  }
  if (plane.noise) {
    stamp.imaging.variance =
        variances(window<double>(plane.noise->hdu, plane.noise->index, down, across),
                  across.count(), plane.noise->squared ? 1 : 2);
  }
  stamp.imaging.top = down.first;
  stamp.imaging.left = across.first;
  stamp.imaging.crop(rows.first - down.first, columns.first - across.first, rows.count(),
                     columns.count());
  stamp.imaging.psf = plane.psf ? psf_in(*plane.psf) : nullptr;
  stamp.calibration = hdu.calibration;
  return stamp;
}

std::shared_ptr<const PsfImage> PlaneReader::psf_in(const Plane::Star& star) {
  const ImageHdu& hdu = star.hdu;
  if (const std::tuple key(hdu.file, hdu.number, star.index); key != last_star_) {
    Stamp stamp;
    set_pixels(
        stamp,
        read_window<double>(open(hdu.file), hdu, star.index, {0, hdu.height()}, {0, hdu.width()}),
        hdu.width());
    last_psf_ = as_psf(std::move(stamp.image), star.sampling);
    last_star_ = key;
  }
  return last_psf_;
}

std::shared_ptr<const PsfImage> PlaneReader::psf_near(const Plane& plane, PixelPoint at) {
  const auto field_of = [](Index length, double place) {
    const std::vector<Range> fields = fields_along(length);
    return *std::ranges::upper_bound(fields, std::clamp<Index>(std::llround(place), 0, length - 1),
                                     {}, &Range::last);
  };
  const ImageHdu& hdu = plane.hdu;
  const Range rows = field_of(hdu.height(), at.y);
  const Range columns = field_of(hdu.width(), at.x);
  const std::tuple key(hdu.file, hdu.number, plane.index, rows.first * hdu.width() + columns.first);
  const std::scoped_lock lock(caches_->mutex);
  if (!caches_->psfs.contains(key)) {
    Stamp field = read(plane, rows, columns);
    rescale_extremes(field);
    caches_->psfs[key] = psf_of_stars(field.image);
  }
  return caches_->psfs[key];
}

}  // namespace vqmorph::io
