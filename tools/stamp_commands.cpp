// The two commands that write a stack of stamps.
#include <algorithm>

#include "base/error.hpp"
#include "io/formats/csv.hpp"
#include "io/formats/hdf5_file.hpp"
#include "io/results/outputs.hpp"
#include "io/text.hpp"
#include "sim/observe.hpp"
#include "tools/commands.hpp"
#include "tools/galaxies.hpp"
#include "tools/saved_model.hpp"
#include "tools/skipping.hpp"

namespace vqmorph {
namespace {

io::Hdf5File write_stack(const io::Path& path, const Galaxies& galaxies) {
  io::Hdf5File file = io::Hdf5File::create(path);
  file.write("images", {galaxies.size(), kStampSize, kStampSize}, galaxies.stamps);
  file.write(io::id_column(galaxies.ids));
  return file;
}

struct Truth {
  Galaxy galaxy;
  Conditions conditions;

  /// The component that sets the galaxy's size and shape.
  [[nodiscard]] const Sersic& body() const {
    return galaxy.disc.flux > 0 ? galaxy.disc : galaxy.bulge;
  }
};

io::Table truth_table(const io::Ids& ids, const std::vector<Truth>& truths) {
  const auto integers = [&](const char* name, auto property) {
    return io::column_of<io::Integers>(name, truths, property);
  };
  const auto reals = [&](const char* name, auto property) {
    return io::column_of<io::Reals>(name, truths, property);
  };
  return {io::id_column(ids),
          io::column_of<io::Texts>("type", truths, [](const Truth& t) { return t.galaxy.type; }),
          integers("late", [](const Truth& t) { return t.galaxy.ttype > 0; }),
          integers("ttype", [](const Truth& t) { return t.galaxy.ttype; }),
          integers("bar", [](const Truth& t) { return t.galaxy.bar.flux > 0; }),
          integers("arms", [](const Truth& t) { return t.galaxy.arms.count; }),
          integers("companions", [](const Truth& t) { return t.galaxy.companions.size(); }),
          reals("bulge_to_total", [](const Truth& t) { return t.galaxy.bulge.flux; }),
          reals("sersic_index", [](const Truth& t) { return t.body().index; }),
          reals("radius", [](const Truth& t) { return t.body().radius; }),
          reals("axis_ratio", [](const Truth& t) { return t.body().axis_ratio; }),
          reals("angle", [](const Truth& t) { return t.body().angle * 180 / std::numbers::pi; }),
          reals("seeing", [](const Truth& t) { return t.conditions.seeing; })};
}

}  // namespace

void run_prepare(const CommonOptions& common, const io::Sources& sources,
                 const Preprocessing& preprocessing) {
  const io::StampReader reader(sources);
  const io::Path skipped = io::skipped_table_of(common.output);
  const io::Outputs outputs =
      io::Outputs::one_file(common.output, reader.all_files(), common.force, skipped);
  const Galaxies galaxies = load_galaxies(reader, preprocessing, common.console);
  const Json options{{"preprocessing", as_json(preprocessing)},
                     {"reading", io::as_json(sources.options)}};
  outputs.write([&](const io::Path& folder) {
    io::Hdf5File file = write_stack(folder / common.output.filename(), galaxies);
    file.write({"flags", galaxies.flags});
    file.set_attribute(io::kPreparedAttribute, preprocessing.recipe);
    file.record({as_ascii(options), common.seed.value_or(0)});
    file.close();
    io::append_skipped(folder / skipped.filename(), galaxies.skipped);
  });
  name_skipped(common.console, galaxies.skipped);
  count_skipped(common.console, std::ssize(galaxies.skipped), skipped);
  common.console.note(
      fmt::format("wrote {} stamps to {}", galaxies.size(), common.output.string()));
}

void run_simulate(const CommonOptions& common, Index count) {
  const io::Path types = io::Path(common.output).replace_extension(".csv");
  if (io::lower(common.output.extension()) == ".csv") {
    fail("{}: the stamps are HDF5, and .csv is for their types; end it in .h5",
         common.output.string());
  }
  const io::Outputs outputs({.folder = common.output.parent_path(),
                             .names = {types.filename(), common.output.filename()},
                             .force = common.force});
  require_room_for_stamps(count);
  const std::uint64_t seed = common.seed.value_or(0);
  Galaxies galaxies{io::Ids(count), std::vector<float>(count * kStampPixels)};
  std::vector<Truth> truths(count);
  {
    constexpr Index kChunk = 256;
    Progress progress(common.console, "simulating", count);
    for (Index first = 0; first < count; first += kChunk) {
      const Index last = std::min(first + kChunk, count);
#pragma omp parallel for schedule(dynamic)
      for (Index i = first; i < last; ++i) {
        Random random(hash_combine(hash_combine(seed, "simulate"), i));
        truths[i] = {draw_galaxy(random), draw_conditions(random)};
        // With the seed in the id, stacks of different seeds can be used together.
        galaxies.ids[i] = fmt::format("sim{}_{:06}", seed, i);
        std::ranges::copy(observe(truths[i].galaxy, truths[i].conditions, random).pixels,
                          &galaxies.stamps[i * kStampPixels]);
      }
      progress.update(last);
    }
  }
  outputs.write([&](const io::Path& folder) {
    io::Hdf5File file = write_stack(folder / common.output.filename(), galaxies);
    file.record({as_ascii({{"galaxies", count}}), seed});
    file.close();
    io::write_csv(folder / types.filename(), truth_table(galaxies.ids, truths));
  });
  common.console.note(fmt::format("wrote {} galaxies to {}, and their types to {}", count,
                                  common.output.string(), types.string()));
}

}  // namespace vqmorph
