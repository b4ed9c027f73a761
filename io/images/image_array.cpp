#include "io/images/image_array.hpp"

#include "io/formats/fits_file.hpp"
#include "io/images/bands.hpp"

namespace vqmorph::io {
namespace {

void require_whole(const ImageArray& array) {
  if (std::min({array.count, array.height, array.width, array.bands}) < 1) {
    fail("the array is empty: it is {} images of {} bands of {}x{} pixels", array.count,
         array.bands, array.height, array.width);
  }
  const Index size = array.doubles.empty() ? std::ssize(array.pixels) : std::ssize(array.doubles);
  // By division, which no size can overflow.
  Index left = size;
  for (const Index length : {array.count, array.bands, array.height, array.width}) {
    left = left % length == 0 ? left / length : 0;
  }
  if (left != 1) {
    fail("the array has {} numbers, which is not {} images of {} bands of {}x{} pixels", size,
         array.count, array.bands, array.height, array.width);
  }
  if (!array.mask.empty() && std::ssize(array.mask) != size) {
    fail("the mask has {} pixels, and the array {}", array.mask.size(), size);
  }
  for (const auto& [name, count] :
       {std::pair("ids", std::ssize(array.ids)), {"positions", std::ssize(array.positions)}}) {
    if (count != 0 && count != array.count) {
      fail("there are {} {} for {} images", count, name, array.count);
    }
  }
}

/// The planes of a galaxy, with the one that decides its shape first.
std::vector<Index> order_of_bands(Index bands, const ReadOptions& options) {
  const Texts named = named_bands(options);
  const Texts wanted = wanted_bands(options);
  std::vector<Index> order(bands);
  for (Index i = 0; i < bands; ++i) {
    order[i] = std::ssize(named) == bands ? std::ranges::find(named, wanted[i]) - named.begin() : i;
  }
  return order;
}

template <class T>
void read_planes(const ImageArray& array, std::span<const T> all, Index galaxy,
                 std::span<const Index> order, const ReadOptions& options, Stamp& stamp) {
  const Range down = central_span(array.height, options);
  const Range across = central_span(array.width, options);
  const Index area = array.height * array.width;
  stamp.imaging = {.left = across.first, .top = down.first};
  for (const Index band : order) {
    const Index plane = (galaxy * array.bands + band) * area;
    if (band == order.front()) {
      stamp.flux_unit = flux_unit_of(all.subspan(plane, area));
    }
    Image& image = band == order.front() ? stamp.image : stamp.other_bands.emplace_back();
    image = Image(down.count(), across.count());
    const double scale = 1 / stamp.flux_unit;
    for (Index y = 0; y < image.height; ++y) {
      const Index line = plane + (down.first + y) * array.width + across.first;
      for (Index x = 0; x < image.width; ++x) {
        const bool masked = !array.mask.empty() && array.mask[line + x];
        image.at(y, x) = masked ? NAN : static_cast<float>(all[line + x] * scale);
      }
    }
  }
}

/// `first` is the number of its first galaxy.
ImageFile as_file(const ImageArray& array, Index first) {
  return {.path = fmt::format("image {}", first), .bytes = array.file};
}

void count_in_file(ImageArray& array, Index first, const ReadOptions& options) {
  if (array.file.starts_with("SIMPLE") && array.file.size() % FitsFile::kBlock != 0) {
    fail("image {}: a FITS file in memory must end on a whole block", first);
  }
  array.bands = std::ssize(named_bands(options));
  array.count = 0;
  read_file_stamps(as_file(array, first), options, {{}, [&](const std::string& /*id*/) {
                                                      ++array.count;
                                                      return false;
                                                    }});
}

/// Unless they were given ids, a file's galaxies keep those of a table in it, or else are numbered.
void read_held_file(const ImageArray& array, Index first, const ReadOptions& options,
                    const StampSink& sink) {
  const ImageFile file = as_file(array, first);
  const Range rows{std::max<Index>(sink.rows.first - first, 0),
                   std::min(sink.rows.last - first, array.count)};
  Index next = rows.first;
  std::string id;
  const auto wanted = [&](const std::string& own) {
    const Index row = next++;
    if (array.ids.empty()) {
      id = own.starts_with(file.path.native()) ? std::to_string(first + row) : own;
    } else {
      id = array.ids.at(row);
    }
    return sink.wanted(id);
  };
  const auto consume = [&](Stamp stamp) {
    stamp.id = id;
    stamp.row += first;
    sink.consume(std::move(stamp));
  };
  if (rows.first < rows.last &&
      (array.count > 1 || array.ids.empty() || sink.worth_opening(array.ids.front()))) {
    read_file_stamps(
        file, options,
        {.consume = consume, .wanted = wanted, .rows = rows, .with_colours = sink.with_colours});
  }
}

}  // namespace

void complete(std::span<ImageArray> arrays, const ReadOptions& options) {
  if (arrays.empty()) {
    fail("the list of arrays is empty");
  }
  Ids ids;
  for (Index first = 0; ImageArray& array : arrays) {
    if (array.file.empty()) {
      require_whole(array);
    } else {
      count_in_file(array, first, options);
    }
    first += array.count;
    if (array.bands != arrays.front().bands) {
      fail("some images have {} bands, and others {}", arrays.front().bands, array.bands);
    }
    ids.insert(ids.end(), array.ids.begin(), array.ids.end());
  }
  if (const Index named = std::ssize(named_bands(options));
      !options.band.empty() && named != arrays.front().bands) {
    fail<InvalidOption>("`band` names {}, and the array has {}; name each of its bands", named,
                        arrays.front().bands);
  }
  if (const auto duplicate = find_duplicate(ids)) {
    fail("the id {} occurs twice", *duplicate);
  }
}

void read_array_stamps(std::span<const ImageArray> arrays, const ReadOptions& options,
                       const StampSink& sink) {
  const std::vector<Index> order = order_of_bands(arrays.front().bands, options);
  sink.expect(count_images(arrays));
  for (Index first = 0; const ImageArray& array : arrays) {
    if (!array.file.empty()) {
      read_held_file(array, std::exchange(first, first + array.count), options, sink);
      continue;
    }
    for (Index row = std::max(sink.rows.first, first);
         row < std::min(sink.rows.last, first + array.count); ++row) {
      const Index i = row - first;
      Stamp stamp{.id = array.ids.empty() ? std::to_string(row) : array.ids[i],
                  .file = "the array",
                  .flags = array.picture ? kNotLinear : 0,
                  .top_down = array.picture,
                  .position = array.positions.empty() ? SkyPoint() : array.positions[i],
                  .row = row};
      if (!sink.wanted(stamp.id)) {
        continue;
      }
      if (array.doubles.empty()) {
        read_planes(array, array.pixels, i, order, options, stamp);
      } else {
        read_planes(array, array.doubles, i, order, options, stamp);
      }
      sink.consume(std::move(stamp));
    }
    first += array.count;
  }
}

Index count_images(std::span<const ImageArray> arrays) {
  Index count = 0;
  for (const ImageArray& array : arrays) {
    count += array.count;
  }
  return count;
}

}  // namespace vqmorph::io
