#include "pipeline/stamp_files.hpp"

#include "io/formats/csv.hpp"
#include "io/formats/hdf5_file.hpp"
#include "io/text.hpp"
#include "pipeline/model_settings.hpp"
#include "pipeline/sample.hpp"
#include "pipeline/simulate.hpp"
#include "pipeline/skipping.hpp"
#include "sim/observe.hpp"

namespace vqmorph {
namespace {

io::Hdf5File write_stack(const io::Path& path, const io::Ids& ids, std::span<const float> pixels,
                         Index side) {
  io::Hdf5File file = io::Hdf5File::create(path);
  file.write("images", {std::ssize(ids), side, side}, pixels);
  file.write(io::id_column(ids));
  return file;
}

}  // namespace

void write_prepared(const ImageSource& images, const Recipe& recipe, const io::Destination& to,
                    const Observer& observer) {
  recipe.validate();
  if (recipe.network.stamp.bands > 1) {
    fail<InvalidOption>("a file of prepared stamps holds one band");
  }
  const io::Path skipped = io::skipped_table_of(to.path);
  const io::Outputs outputs = io::Outputs::one_file(to.path, images.all_files(), to.force, skipped);
  const Sample galaxies = load_sample(images, recipe, {}, observer);
  const io::Json options{{"preprocessing", as_json(recipe.preprocessing)},
                         {"reading", io::as_json(images.sources().options)}};
  outputs.write(
      [&](const io::Path& folder) {
        io::Hdf5File file = write_stack(folder / to.path.filename(), galaxies.ids, galaxies.stamps,
                                        recipe.network.stamp.side);
        file.write({"flags", galaxies.flags});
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

void write_simulated(Index count, std::uint64_t seed, const io::Destination& to,
                     const Observer& observer) {
  const io::Path types = io::Path(to.path).replace_extension(".csv");
  if (io::lower(to.path.extension()) == ".csv") {
    fail("{}: the stamps are HDF5, and .csv is for their types; end it in .h5", to.path.string());
  }
  const io::Outputs outputs({.folder = to.path.parent_path(),
                             .names = {types.filename(), to.path.filename()},
                             .force = to.force});
  const Simulation galaxies = simulate(count, seed, observer);
  outputs.write(
      [&](const io::Path& folder) {
        io::Hdf5File file =
            write_stack(folder / to.path.filename(), galaxies.ids, galaxies.pixels, kSimulatedSide);
        file.record({io::as_ascii({{"galaxies", count}}), seed});
        file.close();
        io::write_csv(folder / types.filename(), galaxies.truth);
      },
      observer);
  observer.note("wrote {} galaxies to {}, and their types to {}", count, to.path.string(),
                types.string());
}

}  // namespace vqmorph
