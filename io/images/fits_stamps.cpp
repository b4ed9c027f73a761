#include <algorithm>
#include <tuple>

#include "base/error.hpp"
#include "io/formats/fits_table.hpp"
#include "io/images/bands.hpp"
#include "io/images/fits_images.hpp"
#include "io/images/input_files.hpp"
#include "io/images/stamps.hpp"

namespace vqmorph::io {
namespace {

/// No survey has more bands than this, so a deeper cube is a stack of galaxies.
constexpr Index kMaxBands = 64;

/// Where a file keeps its galaxies.
struct Layout {
  std::vector<ImageHdu> images;  ///< One for each galaxy, or one for all.
  Index galaxies = 1;
  bool cube = false;
  std::optional<Ids> ids{};  ///< Of the rows that are asked for.
};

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

/// The HDU of the wanted band, if each has a band of its own.
std::optional<ImageHdu> hdu_of_band(const std::vector<ImageHdu>& images,
                                    const ReadOptions& options) {
  for (const auto label : {&ImageHdu::name, &ImageHdu::filter}) {
    const auto matches = [&](const ImageHdu& hdu) {
      return is_band(hdu.*label, wanted_band(options));
    };
    Ids labels;
    std::ranges::transform(images, std::back_inserter(labels), label);
    if (std::ranges::count_if(images, matches) == 1 && !find_duplicate(labels) &&
        !as_integers(labels) && std::ranges::count(labels, "") == 0) {
      return *std::ranges::find_if(images, matches);
    }
  }
  return std::nullopt;
}

Layout layout_of_hdus(const FitsFile& file, FitsContents contents, const ReadOptions& options,
                      Range rows) {
  const Index count = std::ssize(contents.images);
  Layout layout{std::move(contents.images), count, false,
                find_ids(file, contents.tables, count, rows)};
  if (layout.ids) {
    return layout;
  }
  if (const auto hdu = options.stack ? std::nullopt : hdu_of_band(layout.images, options)) {
    return {{*hdu}};
  }
  Ids names;
  std::ranges::transform(layout.images, std::back_inserter(names), &ImageHdu::name);
  const bool distinct = !find_duplicate(names) && std::ranges::count(names, "") == 0;
  // Nobody numbers bands or weight maps, so numbers for names are ids.
  const bool numbered = std::ranges::all_of(names, [](const std::string& name) {
    return !name.empty() && name.find_first_not_of("0123456789") == std::string::npos;
  });
  if (!options.stack && !numbered) {
    fail(
        "{}: holds {} images; give `hdu` N (from 0) or `hdu` NAME for one of them, or `stack` if "
        "each is a galaxy",
        file.name(), count);
  }
  rows = rows.within(count);
  layout.ids = distinct || !options.stack
                   ? Ids(names.begin() + rows.first, names.begin() + rows.last)
                   : stack_ids(file.name(), rows);
  return layout;
}

Layout layout_of_hdu(const FitsFile& file, FitsContents contents, const ReadOptions& options,
                     Range rows) {
  const ImageHdu hdu = contents.images.front();
  Layout layout{std::move(contents.images)};
  const bool bands = hdu.depths.size() == 1 && !options.stack && !band_names(file, hdu).empty();
  if (hdu.axes.size() == 2 || bands) {
    return layout;
  }
  const Index depth = hdu.depths.empty() ? 1 : hdu.depths.back();
  layout.ids = find_ids(file, contents.tables, depth, rows);
  layout.cube = layout.ids || hdu.depths.size() == 2 || (options.stack && depth > 1) ||
                (options.band.empty() && depth > kMaxBands);
  if (layout.cube) {
    layout.galaxies = depth;
    layout.ids = layout.ids ? layout.ids : stack_ids(file.name(), rows.within(depth));
  } else if (depth > 1 && options.band.empty()) {
    fail("{}: are its {} planes bands or galaxies? Give `band` N (from 0) or `stack`", file.name(),
         depth);
  }
  return layout;
}

Image read_galaxy(const FitsFile& file, const Layout& layout, Index galaxy,
                  const ReadOptions& options) {
  const ImageHdu& hdu = layout.images[layout.cube ? 0 : galaxy];
  const std::size_t galaxy_axes = layout.cube ? 1 : 0;
  if (hdu.depths.size() > galaxy_axes + 1) {
    bad_file(file.name(), "HDU {} has more axes than x, y, band and galaxy", hdu.number);
  }
  Index plane = layout.cube ? galaxy : 0;
  if (hdu.depths.size() > galaxy_axes) {
    plane = plane * hdu.planes() +
            choose_band(file.name(), band_names(file, hdu), hdu.planes(), options);
  }
  return read_window(file, hdu, plane, central_span(hdu.height(), options),
                     central_span(hdu.width(), options));
}

}  // namespace

void read_fits_stamps(const Path& path, const ReadOptions& options, const StampSink& sink) {
  const FitsFile file = FitsFile::open(path);
  FitsContents contents = find_science(file, options);
  const Layout layout = contents.images.size() > 1
                            ? layout_of_hdus(file, std::move(contents), options, sink.rows)
                            : layout_of_hdu(file, std::move(contents), options, sink.rows);
  sink.expect(layout.galaxies);
  const Range rows = sink.rows.within(layout.galaxies);
  for (Index i = rows.first; i < rows.last; ++i) {
    Stamp stamp{layout.ids ? (*layout.ids)[i - rows.first] : stem_of(path), file.name()};
    if (sink.wanted(stamp.id)) {
      stamp.fault = fault_of([&] { stamp.image = read_galaxy(file, layout, i, options); });
      stamp.flags = layout.images[layout.cube ? 0 : i].flags();
      sink.consume(std::move(stamp));
    }
  }
}

}  // namespace vqmorph::io
