#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <limits>

#include "base/error.hpp"
#include "io/fits_table.hpp"
#include "io/stamps.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

/// No survey has more bands than this, so a deeper cube is a stack of galaxies.
constexpr Index kMostBands = 64;
constexpr int kMostAxes = 9;

struct ImageHdu {
  int number = 0;
  std::string name;
  std::vector<long> axes;  ///< x first.
  int plane_axis = 0;      ///< 0 if there is only one plane.

  [[nodiscard]] Index planes() const { return plane_axis == 0 ? 1 : axes[plane_axis]; }
};

struct Contents {
  std::vector<ImageHdu> images;
  std::vector<int> tables;
};

Contents list_contents(const FitsFile& file) {
  Contents contents;
  for (int number = 0; const std::optional<int> type = file.move_to(number); ++number) {
    file.require_whole();
    if (type != IMAGE_HDU) {
      contents.tables.push_back(number);
      continue;
    }
    ImageHdu hdu{number, file.text("EXTNAME").value_or(""), std::vector<long>(kMostAxes)};
    int rank = 0;
    file.call(fits_get_img_param, kMostAxes, nullptr, &rank, hdu.axes.data());
    hdu.axes.resize(std::min(rank, kMostAxes));
    if (rank >= 2 && rank <= kMostAxes && hdu.axes[0] > 1 && hdu.axes[1] > 1 &&
        std::ranges::min(hdu.axes) > 0) {
      contents.images.push_back(hdu);
    }
  }
  return contents;
}

/// Keeps the images that pass `test`, unless none would be left.
void prefer(std::vector<ImageHdu>& images, auto test) {
  if (std::ranges::any_of(images, test)) {
    std::erase_if(images, std::not_fn(test));
  }
}

bool is_auxiliary(const ImageHdu& hdu) {
  constexpr std::array kNames{"err",    "error",    "uncert", "sigma",  "rms",   "noise",
                              "var",    "variance", "ivar",   "invvar", "wgt",   "wht",
                              "weight", "dq",       "mask",   "msk",    "flags", "con",
                              "ctx",    "psf",      "bkg",    "sky",    "seg"};
  return is_one_of(hdu.name, kNames);
}

std::vector<ImageHdu> science_images(const FitsFile& file, std::vector<ImageHdu> images,
                                     const ReadOptions& options) {
  if (images.empty()) {
    fail("{}: holds no image", file.name());
  }
  if (options.hdu.empty()) {
    prefer(images, [](const ImageHdu& hdu) { return lower(hdu.name) == "sci"; });
    prefer(images, std::not_fn(is_auxiliary));
  } else if (std::erase_if(images,
                           [&](const ImageHdu& hdu) {
                             return std::to_string(hdu.number) != options.hdu &&
                                    lower(hdu.name) != lower(options.hdu);
                           });
             images.empty()) {
    fail("{}: has no image in HDU {}", file.name(), options.hdu);
  }
  for (ImageHdu& hdu : images) {
    for (int axis = 2; axis < std::ssize(hdu.axes); ++axis) {
      if (hdu.axes[axis] > 1 && std::exchange(hdu.plane_axis, axis) != 0) {
        fail("{}: HDU {} has more than three real axes", file.name(), hdu.number);
      }
    }
  }
  return images;
}

/// Some of the ids in a table that has `count` of them.
std::optional<Ids> find_ids(const FitsFile& file, const std::vector<int>& tables, Index count,
                            Range rows) {
  for (const int number : tables) {
    std::ignore = file.move_to(number);
    if (const TableReader table(file); table.rows() == count) {
      if (std::optional<Ids> ids = table.ids(rows.within(count))) {
        return ids;
      }
    }
  }
  return std::nullopt;
}

/// The planes' bands, if the header names every one.
Texts band_names(const FitsFile& file, const ImageHdu& hdu) {
  std::ignore = file.move_to(hdu.number);
  Texts names;
  const Index first = file.text("BAND0") ? 0 : 1;
  while (const auto name = file.text(fmt::format("BAND{}", first + std::ssize(names)))) {
    names.push_back(lower(*name));
  }
  if (names.empty()) {
    for (const char letter : lower(file.text("BANDS").value_or(""))) {
      names.emplace_back(1, letter);
    }
  }
  return std::ssize(names) == hdu.planes() ? names : Texts();
}

Index choose_band(const FitsFile& file, const ImageHdu& hdu, const ReadOptions& options) {
  if (hdu.planes() == 1) {
    return 0;
  }
  const Texts names = band_names(file, hdu);
  if (options.band.empty() && names.empty()) {
    fail("{}: are its {} planes bands or galaxies? Give --band N (from 0) or --stack", file.name(),
         hdu.planes());
  }
  const std::string wanted = options.band.empty() ? "r" : lower(options.band);
  if (const auto found = std::ranges::find(names, wanted); found != names.end()) {
    return found - names.begin();
  }
  const Index plane = parse_number<Index>(wanted).value_or(-1);
  if (plane < 0 || plane >= hdu.planes()) {
    fail("{}: has no band {}; give --band a plane from 0 to {}{}{}", file.name(), wanted,
         hdu.planes() - 1, names.empty() ? "" : " or one of ", fmt::join(names, " "));
  }
  return plane;
}

Image read_plane(const FitsFile& file, const ImageHdu& hdu, Index plane) {
  const Span x(hdu.axes[0]);
  const Span y(hdu.axes[1]);
  std::vector<long> first(hdu.axes.size(), 1);
  std::vector<long> step = first;
  first[hdu.plane_axis] += plane;
  std::vector<long> last = first;
  first[0] = x.first + 1;
  first[1] = y.first + 1;
  last[0] = x.first + x.count;
  last[1] = y.first + y.count;
  Image image(y.count, x.count);
  // With no null value, BLANK pixels and NaNs in compressed tiles would read as plausible numbers.
  float null = std::numeric_limits<float>::quiet_NaN();
  int any_null = 0;
  std::ignore = file.move_to(hdu.number);
  file.call(fits_read_subset, TFLOAT, first.data(), last.data(), step.data(), &null,
            image.pixels.data(), &any_null);
  return image;
}

/// The ids of several HDUs that are galaxies.
Ids ids_of_hdus(const FitsFile& file, const std::vector<ImageHdu>& images, const Path& path,
                const ReadOptions& options, Range rows) {
  Ids names;
  for (const ImageHdu& hdu : images) {
    names.push_back(hdu.name);
  }
  const bool distinct = !find_duplicate(names) && std::ranges::count(names, "") == 0;
  // Nobody numbers bands or weight maps, so numbers for names are ids.
  if (!options.stack && !(distinct && as_integers(names))) {
    fail(
        "{}: holds {} images; give --hdu N (from 0) or --hdu NAME for one of them, or --stack if "
        "each is a galaxy",
        file.name(), images.size());
  }
  rows = rows.within(std::ssize(images));
  return distinct ? Ids(names.begin() + rows.first, names.begin() + rows.last)
                  : stack_ids(path, rows);
}

}  // namespace

void read_fits_stamps(const Path& path, const ReadOptions& options, const StampSink& sink) {
  const FitsFile file = FitsFile::open(path);
  const Contents contents = list_contents(file);
  const std::vector<ImageHdu> images = science_images(file, contents.images, options);
  const ImageHdu& first = images.front();

  std::optional<Ids> ids;
  bool cube = false;
  if (images.size() > 1) {
    ids = find_ids(file, contents.tables, std::ssize(images), sink.rows);
    ids = ids ? ids : ids_of_hdus(file, images, path, options, sink.rows);
  } else if (first.planes() > 1 && options.band.empty() && band_names(file, first).empty()) {
    ids = find_ids(file, contents.tables, first.planes(), sink.rows);
    cube = ids || options.stack || first.planes() > kMostBands;
  }
  const Index total = cube ? first.planes() : std::ssize(images);
  sink.expect(total);
  const Range rows = sink.rows.within(total);
  if (!ids) {
    ids = cube ? stack_ids(path, rows) : Ids{stem_of(path)};
  }

  for (Index i = rows.first; i < rows.last; ++i) {
    if (const std::string& id = (*ids)[i - rows.first]; sink.wanted(id)) {
      const ImageHdu& hdu = cube ? first : images[i];
      sink.consume(
          {id, file.name(), read_plane(file, hdu, cube ? i : choose_band(file, hdu, options))});
    }
  }
}

}  // namespace vqmorph::io
