#include <algorithm>
#include <tuple>

#include "base/error.hpp"
#include "io/formats/fits_table.hpp"
#include "io/images/band_stack.hpp"
#include "io/images/fits_planes.hpp"
#include "io/images/input_files.hpp"
#include "io/tables/cells.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

/// No survey has more bands than this, so a deeper cube is a stack of galaxies.
constexpr Index kMaxBands = 64;
constexpr Index kLeastFrameSide = 768;

/// How a file's science images hold its galaxies.
struct Layout {
  Index galaxies = 1;
  bool cube = false;         ///< They lie along the last axis of one image.
  Texts hdu_bands{};         ///< If the images are the bands of one galaxy.
  std::optional<Ids> ids{};  ///< These two of the rows that are asked for.
  std::vector<SkyPoint> positions{};
};

/// Some of the ids in a table that has a row for each galaxy, and their positions if it has those.
void find_ids(const FitsFile& file, const std::vector<int>& tables, Index count, Range rows,
              Layout& layout) {
  rows = rows.within(count);
  for (const int number : tables) {
    std::ignore = file.move_to(number);
    const TableReader table(file);
    layout.ids = table.rows() == count ? table.ids(rows) : std::nullopt;
    if (!layout.ids) {
      continue;
    }
    layout.positions.resize(rows.count());
    for (const auto& [name, angle] :
         {std::pair("ra", &SkyPoint::ra), std::pair("dec", &SkyPoint::dec)}) {
      const auto column = std::ranges::find(table.names(), name, lower) - table.names().begin();
      const double unit =
          degrees_in(file.text(fmt::format("TUNIT{}", column + 1)).value_or("")).value_or(1);
      for (Index i = 0;
           const std::string& cell : table.has(name) ? table.texts(column, rows) : Texts()) {
        layout.positions[i++].*angle = unit * parse_number<double>(cell).value_or(NAN);
      }
    }
    return;
  }
}

/// The band of each image, if each has its own.
Texts bands_of_hdus(const std::vector<DescribedHdu>& images, const ReadOptions& options) {
  for (const auto label : {&DescribedHdu::name, &DescribedHdu::band}) {
    Texts labels;
    std::ranges::transform(images, std::back_inserter(labels), label);
    const bool bands = label == &DescribedHdu::band ||
                       std::ranges::all_of(labels,
                                           [](const std::string& name) {
                                             return wavelength_of(plain_band(name)).has_value();
                                           }) ||
                       std::ranges::any_of(labels, [&](const std::string& name) {
                         return is_band(name, wanted_bands(options).front());
                       });
    if (bands && !find_duplicate(labels) && !as_integers(labels) &&
        std::ranges::count(labels, "") == 0) {
      return labels;
    }
  }
  return {};
}

Layout layout_of_hdus(const FitsFile& file, const FitsContents& contents,
                      const ReadOptions& options, Range rows) {
  const Index count = std::ssize(contents.images);
  Layout layout{count};
  find_ids(file, contents.tables, count, rows, layout);
  if (layout.ids) {
    return layout;
  }
  if (Texts bands = options.stack ? Texts() : bands_of_hdus(contents.images, options);
      !bands.empty()) {
    return {.hdu_bands = std::move(bands)};
  }
  Ids names;
  std::ranges::transform(contents.images, std::back_inserter(names), &DescribedHdu::name);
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

Layout layout_of_hdu(const FitsFile& file, const FitsContents& contents, const ReadOptions& options,
                     Range rows) {
  const DescribedHdu& hdu = contents.images.front();
  Layout layout;
  const bool bands = hdu.depths.size() == 1 && !options.stack && !hdu.plane_bands.empty();
  if (hdu.axes.size() == 2 || bands) {
    return layout;
  }
  const bool by_number = parse_number<Index>(wanted_bands(options).front()).has_value();
  if (hdu.spectral && !by_number && !options.stack) {
    fail("{}: is a spectral cube; sum it into an image, or give `band` N (from 0) for one plane",
         file.name());
  }
  const Index depth = hdu.depths.empty() ? 1 : hdu.depths.back();
  find_ids(file, contents.tables, depth, rows, layout);
  layout.cube = layout.ids || hdu.depths.size() == 2 || (options.stack && depth > 1) ||
                (!by_number && depth > kMaxBands);
  if (layout.cube) {
    layout.galaxies = depth;
    layout.ids = layout.ids ? layout.ids : stack_ids(file.name(), rows.within(depth));
  } else if (depth > 1 && options.band.empty() && !by_number) {
    fail("{}: are its {} planes bands or galaxies? Give `band` N (from 0) or `stack`", file.name(),
         depth);
  }
  return layout;
}

/// The middle of a plane. A WCS that cannot be used costs a cutout only its position.
Stamp read_middle(PlaneReader& reader, const FitsContents& contents, const DescribedHdu& hdu,
                  Index plane, bool with_wcs, const ReadOptions& options) {
  const Range rows = central_span(hdu.height(), options);
  const Range columns = central_span(hdu.width(), options);
  Stamp stamp = reader.read(plane_of(contents, hdu, plane), rows, columns);
  fault_of([&] {
    if (const auto wcs = with_wcs ? Wcs::of(hdu.file, *hdu.header) : std::nullopt) {
      stamp.wcs = wcs->from({static_cast<double>(columns.first), static_cast<double>(rows.first)});
      stamp.imaging.sky = tangent_plane(*wcs, {static_cast<double>(hdu.width() - 1) / 2,
                                               static_cast<double>(hdu.height() - 1) / 2});
    }
  });
  return stamp;
}

void read_galaxy(PlaneReader& reader, const FitsContents& contents, const Layout& layout,
                 Index galaxy, const ReadOptions& options, bool with_colours, Stamp& stamp) {
  const DescribedHdu& hdu = contents.images[layout.cube ? 0 : galaxy];
  const std::size_t galaxy_axes = layout.cube ? 1 : 0;
  if (hdu.depths.size() > galaxy_axes + 1) {
    bad_file(hdu.file, "HDU {} has more axes than x, y, band and galaxy", hdu.number);
  }
  const bool by_hdu = !layout.hdu_bands.empty();
  const Index planes = hdu.depths.size() > galaxy_axes ? hdu.planes() : 1;
  const Index first_plane = layout.cube ? galaxy * planes : 0;
  const Texts& names = by_hdu ? layout.hdu_bands : hdu.plane_bands;
  const BandChoice choice = by_hdu || planes > 1
                                ? choose_bands(hdu.file, names, by_hdu ? std::ssize(names) : planes,
                                               options, with_colours)
                                : choose_bands(hdu.file, {hdu.band}, 1, options);
  stack_bands(stamp, choice, [&](Index band) {
    // The other bands may have finer pixels, and with no WCS must be of the first one's size. So
    // the box is cut only once they are stacked.
    const bool several = by_hdu && choice.wanted.size() + choice.colours.size() > 1;
    const bool wide = several && (band != choice.wanted.front() || options.box > 0);
    const ReadOptions& extent = wide ? ReadOptions{.box = kMaxBox} : options;
    return read_middle(reader, contents, by_hdu ? contents.images[band] : hdu,
                       by_hdu ? 0 : first_plane + band, !layout.cube, extent);
  });
  stamp.row = galaxy;
  stamp.of_frame = !layout.cube && std::min(hdu.width(), hdu.height()) >= kLeastFrameSide;
  if (stamp.wcs && !stamp.position.known()) {
    stamp.position = stamp.wcs->to_sky({static_cast<double>(stamp.image.width - 1) / 2,
                                        static_cast<double>(stamp.image.height - 1) / 2});
  }
}

}  // namespace

void read_fits_stamps(const ImageFile& known, const ReadOptions& options, const StampSink& sink) {
  PlaneReader reader;
  const FitsFile& file = reader.open(known);
  const FitsContents contents = find_science(file, known, options);
  const Layout layout = contents.images.size() > 1
                            ? layout_of_hdus(file, contents, options, sink.rows)
                            : layout_of_hdu(file, contents, options, sink.rows);
  sink.expect(layout.galaxies);
  const Range rows = sink.rows.within(layout.galaxies);
  for (Index i = rows.first; i < rows.last; ++i) {
    Stamp stamp{layout.ids ? (*layout.ids)[i - rows.first] : stem_of(known.path), file.name()};
    if (sink.wanted(stamp.id)) {
      stamp.position = layout.positions.empty() ? SkyPoint() : layout.positions[i - rows.first];
      stamp.fault = fault_of(
          [&] { read_galaxy(reader, contents, layout, i, options, sink.with_colours, stamp); });
      sink.consume(std::move(stamp));
    }
  }
}

}  // namespace vqmorph::io
