#include "pipeline/stamp_files.hpp"

#include "io/formats/csv.hpp"
#include "io/formats/hdf5_file.hpp"
#include "io/images/bands.hpp"
#include "io/results/table_file.hpp"
#include "pipeline/encoding/skipping.hpp"
#include "pipeline/recipes/model_settings.hpp"
#include "pipeline/training/sample.hpp"
#include "sim/mock.hpp"

namespace vqmorph {
namespace {

io::Hdf5File write_stack(const io::Path& path, const io::Ids& ids, std::span<const float> pixels,
                         StampShape shape) {
  io::Hdf5File file = io::Hdf5File::create(path);
  io::Shape axes{std::ssize(ids), shape.side, shape.side};
  axes.insert(axes.begin() + 1, shape.bands > 1 ? 1 : 0, shape.bands);
  file.write("images", axes, pixels);
  file.write(io::id_column(ids));
  return file;
}

/// From a pixel's bands together to a plane for each band, in the order that the user named them.
void separate_bands(std::span<float> stamps, StampShape shape, const io::ReadOptions& options) {
  const io::Texts named = io::named_bands(options);
  const io::Texts read = io::wanted_bands(options);
  const Index pixels = shape.side * shape.side;
  for (Index first = 0; first < std::ssize(stamps); first += shape.count()) {
    const std::span stamp = stamps.subspan(first, shape.count());
    const std::vector together(stamp.begin(), stamp.end());
    for (Index band = 0; band < shape.bands; ++band) {
      const Index from = std::ranges::find(read, named[band]) - read.begin();
      for (Index i = 0; i < pixels; ++i) {
        stamp[band * pixels + i] = together[i * shape.bands + from];
      }
    }
  }
}

void write_circumstances(io::Hdf5File& file, std::span<const Origin> origins) {
  std::vector<double> values;
  for (const Origin& origin : origins) {
    for (const auto member : kCircumstances) {
      values.push_back(origin.circumstances.*member);
    }
  }
  file.write(kCircumstancesDataset, {std::ssize(origins), std::ssize(kCircumstances)},
             std::span<const double>(values));
}

}  // namespace

void write_prepared(const ImageSource& images, Recipe recipe, const io::Destination& to,
                    const Observer& observer) {
  recipe = with_bands_of(images, std::move(recipe));
  const StampShape shape = recipe.network.stamp;
  const io::ReadOptions& reading = images.sources().options;
  if (shape.bands > 1 && shape.bands != std::ssize(io::named_bands(reading))) {
    fail<InvalidOption>("prepared stamps of several bands need their names, in `band`");
  }
  const io::Path skipped = io::skipped_table_of(to.path);
  const io::Outputs outputs = io::Outputs::one_file(to.path, images.all_files(), to.force, skipped);
  Sample galaxies = load_sample(images, recipe, {}, observer);
  if (shape.bands > 1) {
    separate_bands(galaxies.stamps, shape, reading);
  }
  const io::Json options{{"preprocessing", as_json(recipe.preprocessing)},
                         {"reading", io::as_json(reading)}};
  outputs.write(
      [&](const io::Path& folder) {
        io::Hdf5File file =
            write_stack(folder / to.path.filename(), galaxies.ids, galaxies.stamps, shape);
        if (shape.bands > 1) {
          file.set_attribute("bands", reading.band);
        }
        if (std::ranges::any_of(galaxies.origins,
                                [](const Origin& origin) { return origin.position.known(); })) {
          std::ranges::for_each(position_columns(galaxies.origins),
                                [&](const io::Column& column) { file.write(column); });
        }
        file.write({"flags", galaxies.flags});
        file.write(io::column_of<io::Integers>("image_crc", galaxies.origins, &Origin::image_crc));
        write_circumstances(file, galaxies.origins);
        file.set_attribute(io::kPreparedAttribute, std::string(recipe.preprocessing.method->name));
        file.record({io::as_ascii(options), recipe.seed});
        file.close();
        io::append_skipped(folder / skipped.filename(), galaxies.skipped);
      },
      observer);
  name_skipped(observer, galaxies.skipped);
  count_skipped(observer, std::ssize(galaxies.skipped), skipped);
  observer.note("wrote {} stamps to {}", galaxies.size(), to.path.string());
}

Simulation write_simulated(Index count, std::uint64_t seed, const io::Destination& to,
                           const Observer& observer) {
  const io::Path types = io::Path(to.path).replace_extension(".csv");
  if (io::is_csv(to.path)) {
    fail("{}: the stamps are HDF5, and .csv is for their types; end it in .h5", to.path.string());
  }
  const io::Outputs outputs({.folder = to.path.parent_path(),
                             .names = {types.filename(), to.path.filename()},
                             .force = to.force});
  Simulation galaxies = simulate(count, seed, observer);
  outputs.write(
      [&](const io::Path& folder) {
        io::Hdf5File file = write_stack(folder / to.path.filename(), galaxies.ids, galaxies.pixels,
                                        {kSimulatedSide});
        file.record({io::as_ascii({{"galaxies", count}}), seed});
        file.close();
        io::write_csv(folder / types.filename(), galaxies.truth);
      },
      observer);
  observer.note("wrote {} galaxies to {}, and their types to {}", count, to.path.string(),
                types.string());
  return galaxies;
}

}  // namespace vqmorph
