#include "io/images/image_array.hpp"

namespace vqmorph::io {

void require_consistent(const ImageArray& array) {
  if (std::min({array.count, array.height, array.width, array.bands}) < 1) {
    fail("the array is empty: it is {} images of {} bands of {}x{} pixels", array.count,
         array.bands, array.height, array.width);
  }
  // By division, which no size can overflow.
  Index left = std::ssize(array.pixels);
  for (const Index length : {array.count, array.bands, array.height, array.width}) {
    left = left % length == 0 ? left / length : 0;
  }
  if (left != 1) {
    fail("the array has {} numbers, which is not {} images of {} bands of {}x{} pixels",
         array.pixels.size(), array.count, array.bands, array.height, array.width);
  }
  if (!array.ids.empty() && std::ssize(array.ids) != array.count) {
    fail("there are {} ids for {} images", array.ids.size(), array.count);
  }
  if (const auto duplicate = find_duplicate(array.ids)) {
    fail("the id {} occurs twice", *duplicate);
  }
}

void read_array_stamps(const ImageArray& array, const ReadOptions& options, const StampSink& sink) {
  const Range down = central_span(array.height, options);
  const Range across = central_span(array.width, options);
  const auto band_of = [&](Index galaxy, Index band) {
    Image image(down.count(), across.count());
    for (Index y = 0; y < image.height; ++y) {
      const Index line = (galaxy * array.bands + band) * array.height + down.first + y;
      std::copy_n(&array.pixels[line * array.width + across.first], image.width, &image.at(y, 0));
    }
    return image;
  };
  const Range rows = sink.rows.within(array.count);
  sink.expect(array.count);
  for (Index row = rows.first; row < rows.last; ++row) {
    Stamp stamp{array.ids.empty() ? std::to_string(row) : array.ids[row], "the array"};
    if (sink.wanted(stamp.id)) {
      stamp.image = band_of(row, 0);
      for (Index band = 1; band < array.bands; ++band) {
        stamp.other_bands.push_back(band_of(row, band));
      }
      sink.consume(std::move(stamp));
    }
  }
}

}  // namespace vqmorph::io
